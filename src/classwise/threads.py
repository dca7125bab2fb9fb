"""Spreads work over threads, which run side by side while they are in Arrow or NumPy."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

CORES = min(os.cpu_count() or 1, 8)  # More threads would mostly wait for Python's lock.

Task = TypeVar("Task")
Result = TypeVar("Result")


def on_every_core(work: Callable[[Task], Result], tasks: Iterable[Task]) -> list[Result]:
    """Give each task's result in order. One task alone starts no thread."""
    tasks = list(tasks)
    if len(tasks) < 2:
        return list(map(work, tasks))
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(work, tasks))
