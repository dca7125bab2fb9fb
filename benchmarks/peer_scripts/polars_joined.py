"""The report with Polars and plotly: python polars_joined.py OUT.html RUN.csv...

This is the fastest script that we know for the job. One streaming query joins the runs by id and
counts each combination of answers, and all the rest comes from those few counts in plain Python.
It prints each run's balanced accuracy.
"""

import json
import sys
from collections import Counter
from pathlib import Path

import polars as pl
from plotly.graph_objects import Figure, Heatmap


def count_answers(paths):
    """Count the rows with each true label and each run's answer."""
    as_labels = dict.fromkeys(["y_true", "y_pred"], pl.Categorical)
    joined = None
    for place, path in enumerate(paths):
        run = pl.scan_csv(path, schema_overrides=as_labels).rename({"y_pred": str(place)})
        joined = run if joined is None else joined.join(run.drop("y_true"), on="id")
    return joined.group_by(pl.exclude("id")).len().collect(engine="streaming").rows()


def section(name, place, counts):
    """Give one run's balanced accuracy, and its part of the page."""
    cells, support, changes = Counter(), Counter(), Counter()
    for true, *answers, rows in counts:
        cells[true, answers[place]] += rows
        support[true] += rows
        changes[answers[0] == true, answers[place] == true] += rows
    classes = sorted(support)
    shares = [[cells[true, said] / support[true] for said in classes] for true in classes]
    balanced = sum(cells[true, true] / support[true] for true in classes) / len(classes)
    numbers = {
        "balanced": balanced,
        "adjusted": (balanced * len(classes) - 1) / (len(classes) - 1),
        "plain": sum(cells[true, true] for true in classes) / support.total(),
        "majority": max(support.values()) / support.total(),
        "fixed": changes[False, True],
        "broken": changes[True, False],
        **support,
    }
    heatmap = Figure(Heatmap(x=classes, y=classes, z=shares, texttemplate="%{z:.0%}"))
    chart = heatmap.to_html(full_html=False, include_plotlyjs=place == 0)
    return balanced, f"<h2>{name}</h2><p>{numbers}</p>{chart}"


def main(output, *paths):
    counts, names = count_answers(paths), [Path(path).stem for path in paths]
    scores, parts = zip(*(section(name, n, counts) for n, name in enumerate(names)), strict=True)
    Path(output).write_text("<!doctype html><meta charset=utf-8>" + "".join(parts), "utf-8")
    print(json.dumps(dict(zip(names, scores, strict=True))))


if __name__ == "__main__":
    main(*sys.argv[1:])
