"""Remake fixtures/TOOL with the real tool:  python tests/logs/make_fixtures.py TOOL PROGRAM

TOOL       PROGRAM
lm-eval    a Python with lm-eval 0.4.13, transformers, accelerate and distilbert/distilgpt2 in its cache
inspect    a Python with inspect-ai 0.3.299
swebench   a Python with swebench 5.0.2
promptfoo  the promptfoo 0.121 executable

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
    "inspect": ["with_inspect.py"],
    "swebench": ["with_swebench.py"],
    "promptfoo": EVALUATE.split(),
}
SWITCHES = ["HF_HUB_OFFLINE", *(f"PROMPTFOO_DISABLE_{name}" for name in ("TELEMETRY", "UPDATE", "SHARING"))]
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
        command = ["unshare", "--map-root-user", "--net", program, *ARGUMENTS[tool]]
        if subprocess.run(command, cwd=scratch, env=environment).returncode not in (0, SOME_TESTS_FAILED):
            sys.exit(f"{tool} failed.")
        shutil.rmtree(HERE / "fixtures" / tool, ignore_errors=True)
        for source in out.rglob("*.*"):
            copy_scrubbed(source, HERE / "fixtures" / tool / source.relative_to(out))


if __name__ == "__main__":
    main(*sys.argv[1:])
