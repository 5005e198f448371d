"""Write swebench_runs/: three made-up submissions in SWE-bench's layout, on 60 made-up instances."""

import json
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).resolve().parent / "swebench_runs"
IDS = np.array([f"demo__project{number % 12}-{100 + number}" for number in range(60)])
SKILLS = {"plain": 0.0, "with_tests": 0.6, "with_review": 0.8}

rng = np.random.default_rng(0)
difficulty = rng.normal(size=IDS.size)
for name, skill in SKILLS.items():
    resolved = IDS[skill + rng.normal(scale=0.5, size=IDS.size) > difficulty].tolist()
    path = FOLDER / name / "results" / "results.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"no_generation": [], "no_logs": [], "resolved": resolved}) + "\n")
(FOLDER / "instances.txt").write_text("\n".join(IDS) + "\n")
