"""A review pays only for what was asked of it."""

import subprocess
import sys

PLAIN_REVIEW = """
import sys, classwise
classwise.compare({"main": ["a", "b", "b"], "new": ["a", "b", "a"]}, truth=["a", "b", "a"])
print(*sys.modules)
"""


def test_a_plain_review_imports_no_gate_suite_history_or_sweep():
    done = subprocess.run([sys.executable, "-c", PLAIN_REVIEW], capture_output=True, text=True)
    loaded = set(done.stdout.split())
    assert "classwise.review.build" in loaded, done.stderr
    parts = ("gate", "suite", "overall", "history", "sweep")
    assert not loaded & {f"classwise.review.{part}" for part in parts}
