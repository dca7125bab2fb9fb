"""The configuration file."""

import pytest

FILES = {
    "main.csv": "y_true,y_pred\na[1]>=2,a[1]>=2 ×90\na[1]>=2,y ×10\ny,y ×100\n",
    "new.csv": "y_true,y_pred\na[1]>=2,a[1]>=2 ×70\na[1]>=2,y ×30\ny,y ×100\n",
}


def test_flags_win_over_the_configuration(report):
    config = {"pyproject.toml": '[tool.classwise]\nrequire = ["accuracy>=0.9"]\nconfidence = 0.9\n'}
    assert report("main.csv new.csv", FILES | config).code == 1
    outcome = report("main.csv new.csv --require 'accuracy>=0.8'")
    assert (outcome.code, outcome.data["confidence"]) == (0, 0.9)


def test_paths_are_relative_to_the_configuration(report, tmp_path):
    files = {
        "ci/gate.toml": 'truth = "gold.csv"\noutput = ["r.md"]\n',
        "ci/gold.csv": "y_true\nx\ny\n",
        "a.csv": "y_pred\nx\nx\n",
    }
    assert report("a.csv --config ci/gate.toml", files).score() == 0.5
    assert (tmp_path / "ci/r.md").exists()


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("tolerence = 0.1", "'tolerance'"),
        ('fail-on-regression = "no"', "true or false"),
        ("confidence = [0.9]", "a number"),
        ('missing = "dorp"', "'drop'"),
        ("require = ", "TOML"),
        ("[tool.clasbwise]\nfail-on-regression = true", "[tool.classwise]"),
    ],
)
def test_bad_configuration(report, text, word):
    report("main.csv new.csv --config gate.toml", FILES | {"gate.toml": text}).assert_refused(word)
