"""The report with PyCM, which draws tables and no charts: python pycm_tables.py OUT.html RUN.csv...

The rows are counted first, which is much quicker than handing PyCM the labels.
"""

import csv
import html
import json
import sys
from collections import Counter
from operator import itemgetter
from pathlib import Path

import pycm


def count(path):
    with path.open(newline="", encoding="utf-8") as file:
        rows = csv.reader(file)
        header = next(rows)
        return Counter(map(itemgetter(header.index("y_true"), header.index("y_pred")), rows))


def main(output, *paths):
    counts = {path.stem: count(path) for path in map(Path, paths)}
    names = sorted({name for cells in counts.values() for pair in cells for name in pair})
    matrices = {
        run: pycm.ConfusionMatrix(matrix={a: {b: cells[a, b] for b in names} for a in names})
        for run, cells in counts.items()
    }
    pages = [f"<pre>{html.escape(str(pycm.Compare(matrices)))}</pre>"]
    for run, matrix in matrices.items():
        matrix.save_html(
            output.removesuffix(".html"),
            normalize=True,
            overall_param=["TPR Macro", "Overall ACC", "NIR", "F1 Macro", "Kappa"],
            class_param=["P", "TPR", "PPV", "F1"],
        )
        pages.append(f"<h2>{run}</h2>{Path(output).read_text('utf-8')}")
    Path(output).write_text("".join(pages), "utf-8")
    print(json.dumps({run: matrix.TPR_Macro for run, matrix in matrices.items()}))


if __name__ == "__main__":
    main(*sys.argv[1:])
