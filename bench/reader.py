"""A small question-answering model reads the plain hits, and then our views."""

import random
import re
import statistics
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import torch
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

from bench import corpus
from bench.measure import as_documents
from bench.tables import print_table
from sid_langchain import SidCompressor

MODEL = "distilbert/distilbert-base-cased-distilled-squad"
QUESTIONS = 300
LONGEST_ANSWER_TOKENS = 30


class Reader:
    def __init__(self) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(MODEL)
        self._model = AutoModelForQuestionAnswering.from_pretrained(MODEL).eval()

    @torch.inference_mode()
    def answer(self, question: str, context: str) -> str:
        """The span with the highest logits, in any of the context's overlapping windows."""
        windows = self._tokenizer(
            question,
            context,
            truncation="only_second",
            max_length=384,
            stride=64,
            padding=True,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
            return_tensors="pt",
        )
        logits = self._model(windows.input_ids, attention_mask=windows.attention_mask)
        inside = torch.tensor([[part == 1 for part in e.sequence_ids] for e in windows.encodings])
        scores = logits.start_logits[:, :, None] + logits.end_logits[:, None, :]
        allowed = (inside[:, :, None] & inside[:, None, :]).triu().tril(LONGEST_ANSWER_TOKENS)
        best = scores.masked_fill(~allowed, -torch.inf).argmax()
        window, first, last = torch.unravel_index(best, scores.shape)
        offsets = windows.offset_mapping[window]
        return context[offsets[first, 0] : offsets[last, 1]]


def in_chain(turn: corpus.Turn) -> str:
    views = SidCompressor().compress_documents(as_documents(turn), turn.query)
    return "\n\n".join(view.page_content for view in views)


def f1(answer: str, gold: str) -> float:
    """Word overlap, without case, punctuation or articles, as SQuAD scores it."""
    a, b = (
        Counter(re.sub(r"\b(an?|the)\b", " ", re.sub(r"[^\w\s]", "", text.lower())).split())
        for text in (answer, gold)
    )
    return 2 * (a & b).total() / ((a + b).total() or 1)


def rows(data: Path) -> Iterator[list[str]]:
    reader, texts = Reader(), corpus.documents(data / "squad-dev")

    def score(turn: corpus.Turn, context: str) -> float:
        answer = reader.answer(turn.query, context)
        return 100 * max(f1(answer, texts[turn.source][start:end]) for start, end in turn.answers)

    for name in ("squad-dev long", "squad-dev dense"):
        every_turn = [turn for turns in corpus.replays(data)[name] for turn in turns]
        turns = random.Random(0).sample(every_turn, QUESTIONS)
        plain = [score(turn, turn.search().plain_hits) for turn in turns]
        views = [score(turn, in_chain(turn)) for turn in turns]
        gains = [after - before for before, after in zip(plain, views, strict=True)]
        error = statistics.stdev(gains) / QUESTIONS**0.5
        means = (f"{statistics.mean(scores):.1f}" for scores in (plain, views))
        yield [name, *means, f"{statistics.mean(gains):+.1f} ± {error:.1f}"]


if __name__ == "__main__":
    print_table(
        f"F1 of {MODEL} on {QUESTIONS} questions",
        ["Replay", "Plain hits", "Views", "Difference ± standard error"],
        rows(corpus.arguments(__doc__).parse_args().data),
    )
