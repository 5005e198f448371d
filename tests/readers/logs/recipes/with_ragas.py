"""Tables from ragas.evaluate, with a scripted judge."""

import json

from langchain_core.outputs import Generation, LLMResult
from ragas import EvaluationDataset, RunConfig, evaluate
from ragas.llms import BaseRagasLLM
from ragas.metrics import ExactMatch, Faithfulness
from scripted import OUTCOMES, QUESTIONS, answer, is_poor, questions


class Judge(BaseRagasLLM):
    def generate_text(self, prompt, *_, **__):
        text = prompt.to_string()
        statements = ["dunno" if is_poor(text) else "fine", "fine"]
        if "verdict" in text:
            statements = [{"statement": s, "reason": "", "verdict": int(s == "fine")} for s in statements]
        return LLMResult(generations=[[Generation(text=json.dumps({"statements": statements}))]])

    async def agenerate_text(self, prompt, *_, **__):
        return self.generate_text(prompt)

    def is_finished(self, response):
        return True


for model in OUTCOMES:
    rows = [
        {
            "user_input": question,
            "retrieved_contexts": ["Sums, and\nmore sums."],
            "response": answer(model, question),
            "reference": QUESTIONS[question],
        }
        for question in questions(model)
    ]
    metrics = [ExactMatch(), Faithfulness()]
    result = evaluate(
        EvaluationDataset.from_list(rows), metrics, Judge(), run_config=RunConfig(max_retries=1)
    )
    print(model, result)
    if model == "weak":
        result.to_pandas().to_json(f"out/{model}.jsonl", orient="records", lines=True)
    else:
        result.to_pandas().to_csv(f"out/{model}.csv")
