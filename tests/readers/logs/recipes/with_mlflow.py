"""The tables of mlflow.genai.evaluate, and of the older mlflow.models.evaluate."""

import re
import shutil
from pathlib import Path

import mlflow
import pandas as pd
from mlflow.entities import AssessmentSource, Feedback
from mlflow.genai import scorer
from mlflow.metrics import MetricValue, make_metric
from scripted import OUTCOMES, QUESTIONS, answer, is_poor, questions


@scorer
def exact(outputs, expectations):
    return outputs == expectations["answer"]


@scorer
def helpful(outputs):
    judge = AssessmentSource(source_type="LLM_JUDGE", source_id="scripted-judge")
    return Feedback(value="no" if is_poor(outputs) else "yes", rationale="Scripted.", source=judge)


def same(predictions, targets):
    return MetricValue(scores=[float(a == b) for a, b in zip(predictions, targets, strict=True)])


def toxicity(predictions):
    return MetricValue(scores=[0.75 * (text == "dunno") for text in predictions])


mlflow.set_tracking_uri("sqlite:///mlflow.db")
for folder in "genai", "classic":
    Path("out", folder).mkdir()
for model in OUTCOMES:
    rows = [(question, answer(model, question), QUESTIONS[question]) for question in questions(model)]
    data = [{"inputs": {"question": q}, "outputs": a, "expectations": {"answer": t}} for q, a, t in rows]
    result = mlflow.genai.evaluate(data=data, scorers=[exact, helpful])
    print(model, result.metrics)
    # These columns are long, and describe the machine.
    table = result.result_df.assign(trace="", trace_metadata="", tags="", spans="")
    table["assessments"] = table["assessments"].map(
        lambda own: re.sub(r"Traceback.*?down\.\\n", "", str(own))
    )
    table.to_csv(f"out/genai/{model}.csv", index=False)
    metrics = [make_metric(eval_fn=f, greater_is_better=f is same, version="v1") for f in (same, toxicity)]
    data = pd.DataFrame(rows, columns=["inputs", "answer", "ground_truth"])
    result = mlflow.models.evaluate(
        data=data, predictions="answer", targets="ground_truth", extra_metrics=metrics
    )
    if model != "broken":
        shutil.copy(
            result.artifacts["eval_results_table"].uri.removeprefix("file://"), f"out/classic/{model}.json"
        )
