"""Generated rows that only an engine ever sees: python engines.py [duckdb|spark ROWS]."""

import resource
import subprocess
import sys
import time

import classwise
from timing import print_table

SIZES = {"duckdb": 1_000_000_000, "spark": 100_000_000}
# Of every 1,000 rows 10 are faults. One model misses half of them; the other misses a fifth, and
# raises false alarms on 20 rows. So the right answer is known without counting.
ROWS = """
    SELECT CASE WHEN id % 1000 < 10 THEN 'fault' ELSE 'ok' END AS y_true,
           CASE WHEN id % 1000 < 5 THEN 'fault' ELSE 'ok' END AS pred_main,
           CASE WHEN id % 1000 BETWEEN 2 AND 29 THEN 'fault' ELSE 'ok' END AS pred_new
    FROM range({}) AS numbers(id)
"""
EXPECTED = {"main": 0.75, "new": (0.8 + 970 / 990) / 2}


def measure(engine: str, rows: int) -> str:
    if engine == "duckdb":
        import duckdb

        session = duckdb.connect()
        session.execute("SET enable_progress_bar = false")
    else:
        from pyspark.sql import SparkSession

        settings = {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false"}
        settings |= dict.fromkeys(["spark.driver.host", "spark.driver.bindAddress"], "127.0.0.1")
        session = SparkSession.builder.master("local[*]").config(map=settings).getOrCreate()
    start = time.perf_counter()
    report = classwise.compare(session.sql(ROWS.format(rows)))
    report.to_html()
    seconds = time.perf_counter() - start

    board = report.leaderboard
    assert set(board["rows"]) == {rows}
    assert all(abs(board.loc[run, "balanced_accuracy"] - x) < 1e-12 for run, x in EXPECTED.items())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        2**20 if sys.platform == "darwin" else 2**10
    )
    return f"{seconds:.1f} s, {peak:,.0f} MB"


def in_a_new_process(engine: str, rows: int) -> str:
    return subprocess.check_output([sys.executable, __file__, engine, str(rows)], text=True).strip()


if __name__ == "__main__":
    if sys.argv[1:]:
        print(measure(sys.argv[1], int(sys.argv[2])))
    else:
        results = (
            [engine, f"{rows:,}", in_a_new_process(engine, rows)] for engine, rows in SIZES.items()
        )
        print_table(["Engine", "Rows", "Time, and the Python process's memory"], results)
