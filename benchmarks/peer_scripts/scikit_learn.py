"""The report with pandas, scikit-learn and matplotlib.

    python scikit_learn.py plain|tuned OUT.html RUN.csv...

`plain` hands text labels to scikit-learn's functions, as most people do. `tuned` factorizes them
and derives everything from one confusion matrix. Both print each run's balanced accuracy.
"""

import base64
import io
import json
import sys
from pathlib import Path

import matplotlib

matplotlib.use("Agg")

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn import metrics


def plain(truth, predicted):
    headline = {
        "balanced": metrics.balanced_accuracy_score(truth, predicted),
        "adjusted": metrics.balanced_accuracy_score(truth, predicted, adjusted=True),
        "accuracy": metrics.accuracy_score(truth, predicted),
        "majority": truth.value_counts(normalize=True).max(),
    }
    classes = metrics.classification_report(truth, predicted, output_dict=True, zero_division=0)
    heatmap = metrics.ConfusionMatrixDisplay.from_predictions(truth, predicted, normalize="true")
    return headline, pd.DataFrame(classes).T, heatmap


def tuned(truth, predicted):
    codes, names = pd.factorize(pd.concat([truth, predicted]), sort=True)
    matrix = metrics.confusion_matrix(*np.split(codes, 2), labels=np.arange(len(names)))
    right, support = matrix.diagonal(), matrix.sum(axis=1)
    classes = pd.DataFrame(
        {"recall": right / support, "precision": right / matrix.sum(axis=0), "support": support},
        names,
    )
    classes["f1"] = 2 / (1 / classes["recall"] + 1 / classes["precision"])
    balanced, chance = classes["recall"].mean(), 1 / len(names)
    headline = {
        "balanced": balanced,
        "adjusted": (balanced - chance) / (1 - chance),
        "accuracy": right.sum() / support.sum(),
        "majority": support.max() / support.sum(),
    }
    heatmap = metrics.ConfusionMatrixDisplay(matrix / support[:, None], display_labels=names).plot()
    return headline, classes, heatmap


def main(style, output, *paths):
    board, sections = {}, []
    for path in map(Path, paths):
        run = pd.read_csv(path, engine="pyarrow", usecols=["y_true", "y_pred"])
        score = {"plain": plain, "tuned": tuned}[style]
        board[path.stem], classes, heatmap = score(run["y_true"], run["y_pred"])
        picture = io.BytesIO()
        heatmap.figure_.savefig(picture, format="png", bbox_inches="tight")
        plt.close(heatmap.figure_)
        source = f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}"
        sections.append(f"<h2>{path.stem}</h2>{classes.to_html()}<img src='{source}'>")
    Path(output).write_text(pd.DataFrame(board).T.to_html() + "".join(sections), "utf-8")
    print(json.dumps({name: headline["balanced"] for name, headline in board.items()}))


if __name__ == "__main__":
    main(*sys.argv[1:])
