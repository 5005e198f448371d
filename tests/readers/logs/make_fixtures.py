"""Remake fixtures/TOOL with the real tool:  python tests/readers/logs/make_fixtures.py TOOL PROGRAM

TOOL       PROGRAM
lm-eval    a Python with lm-eval 0.4.13, transformers, accelerate and distilbert/distilgpt2 in its cache
inspect    a Python with inspect-ai 0.3.299
swebench   a Python with swebench 5.0.2
promptfoo  the promptfoo 0.121 executable
deepeval   a Python with deepeval 4.3.1
deepeval-3 a Python with deepeval 3.7.0
lighteval  a Python with lighteval 0.13.0 and xxhash below 3.6
helm       a Python with crfm-helm 0.5.16
ragas      a Python with ragas 0.4.3 and langchain-community below 0.4.2
mlflow     a Python with mlflow 3.19.0
langsmith  a Python with langsmith 0.18.5 and pandas

Linux only: the tool runs without a network, since promptfoo sends an event even with telemetry off.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile

HERE = Path(__file__).resolve().parent
EVALUATE = (
    "eval -c promptfoo.yaml --repeat 2 --no-cache --no-share --no-table -o out/results.json out/rows.jsonl"
)
ARGUMENTS = {
    "lm-eval": ["with_lm_eval.py"],
    "deepeval-3": ["with_deepeval.py"],
    "promptfoo": EVALUATE.split(),
}
SWITCHES = ["HF_HUB_OFFLINE", *(f"PROMPTFOO_DISABLE_{name}" for name in ("TELEMETRY", "UPDATE", "SHARING"))]
SWITCHES += ["DEEPEVAL_TELEMETRY_OPT_OUT"]
WORDED_SWITCHES = dict.fromkeys(["RAGAS_DO_NOT_TRACK", "MLFLOW_DISABLE_TELEMETRY", "DO_NOT_TRACK"], "true")
SOME_TESTS_FAILED = 100  # promptfoo's exit code
MACHINE_FIELDS = ("pretty_env_info", "traceback", "traceback_ansi")
ABSOLUTE_PATH = re.compile(r"(?:file://)?/(?:tmp|home|root|usr|opt|var)/[\w./@-]+")


def scrubbed(text):
    """JSON without what describes this machine."""

    def blank(fields):
        return {name: "" if name in MACHINE_FIELDS else value for name, value in fields.items()}

    return json.loads(ABSOLUTE_PATH.sub("PATH", text), object_hook=blank)


def copy_scrubbed(source, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.suffix == ".eval":
        with zipfile.ZipFile(source) as archive, zipfile.ZipFile(target, "w") as copy:
            for member in archive.infolist():  # each keeps its compression method
                copy.writestr(member, json.dumps(scrubbed(archive.read(member).decode())))
    elif source.suffix == ".parquet":
        shutil.copy(source, target)
    elif source.suffix == ".csv":
        target.write_text(ABSOLUTE_PATH.sub("PATH", source.read_text()))
    elif source.suffix == ".jsonl":
        target.write_text(
            "".join(json.dumps(scrubbed(line)) + "\n" for line in source.read_text().splitlines())
        )
    else:
        target.write_text(json.dumps(scrubbed(source.read_text()), indent=1) + "\n")


def main(tool, program):
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(HERE / "recipes", scratch, dirs_exist_ok=True)
        out = Path(scratch, "out")
        out.mkdir()
        environment = {**os.environ, **dict.fromkeys(SWITCHES, "1"), "PROMPTFOO_CONFIG_DIR": scratch}
        environment |= WORDED_SWITCHES
        arguments = ARGUMENTS.get(tool, [f"with_{tool}.py"])
        command = ["unshare", "--map-root-user", "--net", program, *arguments]
        if subprocess.run(command, cwd=scratch, env=environment).returncode not in (0, SOME_TESTS_FAILED):
            sys.exit(f"{tool} failed.")
        shutil.rmtree(HERE / "fixtures" / tool, ignore_errors=True)
        for source in filter(Path.is_file, out.rglob("*.*")):
            name = str(source.relative_to(out)).replace("|", "_").replace(":", "_")  # for Windows
            copy_scrubbed(source, HERE / "fixtures" / tool / name)


if __name__ == "__main__":
    main(*sys.argv[1:])
