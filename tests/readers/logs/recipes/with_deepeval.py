"""Test runs from deepeval.evaluate, with a scripted judge. Toxicity changed its direction between versions."""

import os
from pathlib import Path

os.environ["DEEPEVAL_RESULTS_FOLDER"] = "saved"

from deepeval import evaluate
from deepeval.evaluate import ErrorConfig
from deepeval.metrics import ExactMatchMetric, ToxicityMetric
from deepeval.models import DeepEvalBaseLLM
from deepeval.test_case import LLMTestCase
from scripted import OUTCOMES, QUESTIONS, answer, is_poor, questions


class Judge(DeepEvalBaseLLM):
    def load_model(self):
        return self

    def get_model_name(self):
        return "scripted-judge"

    def generate(self, prompt, schema):
        is_toxic = is_poor(prompt)
        if "opinions" in schema.model_fields:
            return schema(opinions=["dunno" if is_toxic else "fine"])
        return schema(
            verdicts=[{"verdict": verdict} for verdict in ["yes" if is_toxic else "no"] * 3 + ["no"]]
        )

    async def a_generate(self, prompt, schema):
        return self.generate(prompt, schema)


for model in OUTCOMES:
    cases = [
        LLMTestCase(
            input=question, actual_output=answer(model, question), expected_output=QUESTIONS[question]
        )
        for question in questions(model)
    ]
    metrics = [ExactMatchMetric(), ToxicityMetric(model=Judge(), include_reason=False)]
    evaluate(cases, metrics, identifier=model, error_config=ErrorConfig(ignore_errors=True))
    [saved] = (path for path in Path("saved").iterdir() if path.suffix != ".lock")
    print("Saved as", saved)
    saved.rename(f"out/{model}.json")
