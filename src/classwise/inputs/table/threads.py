"""Spreads work over threads, which run side by side while they are in Arrow or NumPy."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import pyarrow as pa

Task = TypeVar("Task")
Result = TypeVar("Result")


def on_every_core(work: Callable[[Task], Result], tasks: Iterable[Task]) -> list[Result]:
    """Give each task's result in order. One task alone starts no thread."""
    tasks = list(tasks)
    if len(tasks) < 2:
        return list(map(work, tasks))
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return list(pool.map(work, tasks))
