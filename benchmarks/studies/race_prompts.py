"""A real race: 24 prompts for flan-t5-small, on telling positive words from negative ones, beside the full run.

The labels are the signs of people's ratings in the VADER lexicon (Hutto and Gilbert; MIT licence).
Needs: pip install torch transformers sentencepiece vaderSentiment
"""

import sys
import time
from importlib.resources import files

import numpy as np
import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

import rademacher

MODEL, WORDS = "google/flan-t5-small", 300
QUESTIONS = [
    "{word}",
    "Sentiment of '{word}':",
    "Is '{word}' {good} or {bad}?",
    "Is '{word}' {bad} or {good}?",
    "Review: {word}. Is this {good} or {bad}?",
    "Word: {word}. Answer {good} or {bad}.",
    "How does '{word}' feel?",
    "The word '{word}' means something",
]
ANSWERS = [("positive", "negative"), ("good", "bad"), ("happy", "sad")]
PROMPTS = [(question, *answers) for question in QUESTIONS for answers in ANSWERS]


def rated_words():
    lines = (files("vaderSentiment") / "vader_lexicon.txt").read_text("utf-8").splitlines()
    ratings = {word: float(rating) for word, rating, *_ in (line.split("\t") for line in lines)}
    words = [(word, rating > 0) for word, rating in ratings.items() if word.isalpha() and abs(rating) >= 1.5]
    return [words[k] for k in np.random.default_rng(0).choice(len(words), WORDS, replace=False)]


def evaluator():
    torch.set_num_threads(1)
    tokenizer, model = (
        AutoTokenizer.from_pretrained(MODEL),
        AutoModelForSeq2SeqLM.from_pretrained(MODEL).eval(),
    )
    start = torch.tensor([[model.config.decoder_start_token_id]])

    @torch.inference_mode()
    def evaluate(prompt, example):
        (question, good, bad), (word, is_positive) = prompt, example
        text = tokenizer(question.format(word=word, good=good, bad=bad), return_tensors="pt")
        logits = model(**text, decoder_input_ids=start).logits[0, 0]
        return bool(logits[tokenizer.encode(good)[0]] > logits[tokenizer.encode(bad)[0]]) == is_positive

    return evaluate


def timed(name, call):
    wall, processor = time.perf_counter(), time.process_time()
    found = call()
    minutes = (time.perf_counter() - wall) / 60, (time.process_time() - processor) / 60
    print(f"{name}: {minutes[0]:.2f} minutes, {minutes[1]:.2f} of the processor", flush=True)
    return found


if __name__ == "__main__":
    evaluate, words = evaluator(), rated_words()
    table = timed(
        "Full run", lambda: np.array([[evaluate(each, word) for each in PROMPTS] for word in words])
    )
    if len(sys.argv) > 1:
        np.save(sys.argv[1], table)
    print(
        f"{table.size:,} calls. Best: {PROMPTS[table.mean(axis=0).argmax()]}",
        np.sort(table.mean(axis=0)).round(3),
    )
    print(timed("Race", lambda: rademacher.race(PROMPTS, words, evaluate)))
