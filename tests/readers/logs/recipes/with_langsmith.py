"""Tables from langsmith.evaluate, which uploads nothing here."""

import uuid
from datetime import datetime

from langsmith import Client, evaluate
from langsmith.schemas import Example
from scripted import OUTCOMES, QUESTIONS, answer, is_poor, questions


def correct(outputs, reference_outputs):
    return outputs["answer"] == reference_outputs["answer"]


def hallucination(outputs):
    return 0.75 * is_poor(outputs["answer"])


for model in OUTCOMES:

    def target(inputs, model=model):
        is_poor(text := answer(model, inputs["question"]))
        return {"answer": text}

    examples = [
        Example(
            id=uuid.uuid5(uuid.NAMESPACE_OID, question),
            dataset_id=uuid.UUID(int=1),
            created_at=datetime(2020, 1, 1),
            inputs={"question": question},
            outputs={"answer": QUESTIONS[question]},
        )
        for question in questions(model)
    ]
    client = Client(auto_batch_tracing=False, info={})
    results = evaluate(target, examples, [correct, hallucination], client=client, upload_results=False)
    table = results.to_pandas()
    table["error"] = table["error"].str.partition("\n")[0] if model == "broken" else None  # no traceback
    table.to_csv(f"out/{model}.csv", index=False)
