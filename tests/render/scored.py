"""Two runs with scores, for the tests of every format."""

import numpy as np
import pandas as pd


def scored_runs(positive="bad"):
    """Give a baseline and a better run. The slice `depot` has none of the positive class."""
    random = np.random.default_rng(0)
    truth = np.arange(600) % 6 == 0
    site = np.where(~truth & (np.arange(600) < 12), "depot", "north")
    rows = pd.DataFrame({"y_true": np.where(truth, positive, "ok"), "site": site})
    runs = {}
    for name, skill in {"main": 1, "neighbours": 4}.items():
        score = 1 / (1 + np.exp(1 - skill * (truth - 0.5) - random.normal(size=600)))
        runs[name] = rows.assign(y_pred=np.where(score > 0.5, positive, "ok"), score=score)
    return runs


def drawn(page):
    """Wait until plotly has drawn every chart of a page."""
    page.wait_for_function("() => !document.querySelector('.plotted:not(:has(.scatterlayer))')")
    return page
