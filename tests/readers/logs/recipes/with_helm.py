"""helm-run on two of HELM's tutorial scenarios, with two scripted models."""

import json
import random
import re
import shutil
import sys
from pathlib import Path

from helm.benchmark.run import main
from helm.clients.simple_client import SimpleClient

MODELS = {"scripted/strong": 0.9, "scripted/weak": 0.4}  # the chance of a right answer
KEPT = ("exact_match", "quasi_exact_match", "classification_macro_f1", "num_instances")  # of some 50


def invoke_model(self, request):
    number = int([word for word in request["prompt"].replace("?", "").split() if word.isdigit()][-1])
    is_right = random.Random(number).random() < MODELS[f"scripted/{request['engine']}"]
    says_even = (number % 2 == 0) == is_right
    answers = ("Odd", "Even") if "Parity" in request["prompt"] else ("B", "A")
    return {"completions": [answers[says_even]]}


SimpleClient.invoke_model = invoke_model
client = {"class_name": "helm.clients.simple_client.SimpleClient"}
settings = {"tokenizer_name": "simple/tokenizer1", "max_sequence_length": 2048, "client_spec": client}
deployments = [{"name": model, "model_name": model, **settings} for model in MODELS]
Path("prod_env").mkdir()
Path("prod_env/model_deployments.yaml").write_text(json.dumps({"model_deployments": deployments}))
entries = [
    f"{scenario}model={model},max_train_instances=1"
    for model in MODELS
    for scenario in ("simple_mcqa:data_augmentation=lower,", "simple_classification:")
]
sys.argv = ["helm-run", "--suite", "v1", "-m", "4", "--disable-cache", "--exit-on-error", "-r", *entries]
main()


def kept(stats):
    return [stat for stat in stats if stat["name"]["name"] in KEPT]


for run in Path("benchmark_output/runs/v1").glob("simple*"):
    target = shutil.copytree(run, Path("out", re.sub(r"[:,].*model=scripted|,.*", "", run.name)))
    (target / "stats.json").write_text(json.dumps(kept(json.loads((run / "stats.json").read_text()))))
    rows = json.loads((run / "per_instance_stats.json").read_text())
    rows = [row | {"stats": kept(row["stats"])} for row in rows if kept(row["stats"])]
    (target / "per_instance_stats.json").write_text(json.dumps(rows))
