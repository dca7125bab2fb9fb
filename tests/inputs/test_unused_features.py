"""A plain report does not pay for the features that it does not use."""

import subprocess
import sys

from samples import write_files

UNUSED = (
    *("against", "suite", "engines", "side_files.costs", "side_files.run_info", "rows.changes"),
    *("labels.multi_label", "schema.multi_label", "rows.multi_label"),
    *("sources.folders", "sources.logs", "sources.mlflow"),
    *("readers.logs", "readers.records", "readers.objects", "readers.archives"),
)


def test_plain_files_load_no_other_feature(tmp_path):
    write_files(tmp_path, dict.fromkeys(["a.csv", "b.csv"], "id,y_true,y_pred\n1,x,x\n2,y,x\n"))
    script = "import sys, classwise; classwise.compare(['a.csv', 'b.csv']); print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, text=True
    ).split()
    unused = ("tomllib", "zipfile", *(f"classwise.inputs.{name}" for name in UNUSED))
    assert "classwise.inputs.load" in loaded
    assert [name for name in loaded if name.startswith(unused)] == []
