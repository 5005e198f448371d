"""Two run reports from SWE-bench's own reporting code, on made-up instances. No container runs."""

import json

from swebench.harness.constants import LOG_REPORT, RUN_EVALUATION_LOG_DIR
from swebench.harness.reporting import make_run_report

IDS = [f"{repository}-{n}" for repository in ("acme__web-kit", "acme__maths") for n in range(101, 105)]
# Resolved, unresolved, error, empty patch, or not submitted.
OUTCOMES = {"org/strong": "RRRURR0U", "org/weak": "RUE-RUUU"}

for model, outcomes in OUTCOMES.items():
    predictions = {}
    for name, outcome in zip(IDS, outcomes, strict=True):
        if outcome != "-":
            patch = "" if outcome == "0" else "diff"
            predictions[name] = {"instance_id": name, "model_name_or_path": model, "model_patch": patch}
        if outcome in "RU":
            report = RUN_EVALUATION_LOG_DIR / "run1" / model.replace("/", "__") / name / LOG_REPORT
            report.parent.mkdir(parents=True)
            report.write_text(json.dumps({name: {"resolved": outcome == "R"}}))
    make_run_report(predictions, [{"instance_id": name} for name in IDS], "run1", report_dir="out")
