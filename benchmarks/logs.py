"""Reviewing large JSON Lines, against only reading them with pandas.

python benchmarks/logs.py [MEGABYTES]
"""

import json
import random
import sys
import tempfile
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from typing import Any

from timing import CLASSWISE, print_table, race

CLASSES = ["billing", "delivery", "refund", "other"]
WORDS = ["my", "order", "never", "came", "and", "the", "café’s", "invoice", "is", "wrong"]
PANDAS = "import sys, pandas; pandas.read_json(sys.argv[1], lines=True)"

Record = dict[str, Any]


def harness(row: int, truth: str, answer: str, text: str) -> Record:
    likelihoods = [[str(-0.1 if own == answer else -2 - row % 7), "False"] for own in CLASSES]
    return {
        "doc_id": row,
        "doc": {"text": text, "label": CLASSES.index(truth)},
        "target": str(CLASSES.index(truth)),
        "arguments": {
            f"gen_args_{n}": {"arg_0": text, "arg_1": f" {own}"} for n, own in enumerate(CLASSES)
        },
        "resps": [[pair] for pair in likelihoods],
        "filtered_resps": likelihoods,
        "filter": "none",
        "metrics": ["acc"],
        "doc_hash": f"{row:064x}",
        "acc": float(truth == answer),
    }


def chat(row: int, truth: str, answer: str, text: str) -> Record:
    choice = {"index": 0, "message": {"role": "assistant", "content": answer}, "logprobs": None}
    usage = {"prompt_tokens": len(text) // 4, "completion_tokens": 2}
    return {
        "id": f"batch_req_{row:032x}",
        "custom_id": f"ticket-{row}",
        "label": truth,
        "messages": [{"role": "system", "content": "Classify."}, {"role": "user", "content": text}],
        "response": {
            "status_code": 200,
            "body": {"model": "small", "choices": [choice], "usage": usage},
        },
        "error": None,
    }


def flat(row: int, truth: str, answer: str, text: str) -> Record:
    return {"id": row, "text": text, "y_true": truth, "y_pred": answer}


def bare(row: int, truth: str, answer: str, text: str) -> Record:
    return {"id": f"ticket-{row:08}", "y_true": truth, "y_pred": answer}


def write(path: Path, record: Callable[[int, str, str, str], Record], size: float) -> int:
    """Write lines up to this many bytes, and say how many there are."""
    draw = random.Random(0)
    texts = [" ".join(draw.choices(WORDS, k=draw.randint(50, 350))) for _ in range(1000)]
    with path.open("wb") as file:
        for row in count():
            truth = draw.choice(CLASSES)
            answer = truth if draw.random() < 0.8 else draw.choice(CLASSES)
            line = json.dumps(record(row, truth, answer, draw.choice(texts)), ensure_ascii=False)
            file.write(f"{line}\n".encode())
            if file.tell() >= size:
                break
    return row + 1


def measure(megabytes: float) -> Iterator[list[object]]:
    layouts = {
        "lm-evaluation-harness, four choices": (harness, megabytes),
        "Chat requests and responses": (chat, megabytes),
        "Flat, with a text": (flat, megabytes),
        "Flat, labels alone": (bare, megabytes / 10),
    }
    for title, (record, size) in layouts.items():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "run.jsonl")
            rows = write(path, record, size * 1e6)
            commands = {
                "classwise": [CLASSWISE, "report", path, "--format", "json"],
                "pandas": [sys.executable, "-c", PANDAS, path],
            }
            timings = race(commands, rounds=1)
        assert json.loads(timings["classwise"].output)["rows"] == rows
        yield [title, f"{size:,.0f} MB", f"{rows:,}", *timings.values()]


if __name__ == "__main__":
    headings = ["Lines", "Size", "Rows", "classwise report", "pandas.read_json"]
    print_table(headings, measure(float(sys.argv[1]) if sys.argv[1:] else 200))
