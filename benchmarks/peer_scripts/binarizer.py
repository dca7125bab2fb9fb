"""Each multi-label run's report as HTML, by scikit-learn. It prints each run's macro F1."""

import sys
from pathlib import Path

import pandas as pd
from sklearn.metrics import classification_report
from sklearn.preprocessing import MultiLabelBinarizer

*paths, output = sys.argv[1:]
tables = []
for path in paths:
    run = pd.read_csv(path, keep_default_na=False)
    truth, predicted = (
        [cell.split("|") if cell else [] for cell in run[name]] for name in ("y_true", "y_pred")
    )
    binarizer = MultiLabelBinarizer()
    report = classification_report(
        binarizer.fit_transform(truth),
        binarizer.transform(predicted),
        target_names=binarizer.classes_,
        output_dict=True,
        zero_division=0,
    )
    tables.append(pd.DataFrame(report).T.to_html())
    print(report["macro avg"]["f1-score"])
Path(output).write_text("\n".join(tables))
