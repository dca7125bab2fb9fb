"""A large CSV is parsed in spans and held compactly, and must read as a small one does."""

import csv
import io

import pytest

from classwise import InputError, compare
from classwise.inputs.readers import spans
from classwise.inputs.readers.body import Body
from classwise.inputs.readers.files import read_file
from classwise.inputs.sources import tables
from classwise.inputs.table.text import as_text
from classwise.options import Options

ROWS = 3000
NUMBERS = list(map(str, range(ROWS)))


@pytest.fixture(autouse=True)
def short_spans(monkeypatch):
    monkeypatch.setattr(spans, "SPAN", 1000)
    monkeypatch.setattr(spans, "SPAN_FOR_A_COLUMN", 1)
    monkeypatch.setattr(spans, "LOOK_AHEAD", 100)


def write(path, ending="\n", **columns):
    text = io.StringIO()
    csv.writer(text, lineterminator=ending).writerows(
        [columns, *zip(*columns.values(), strict=True)]
    )
    path.write_bytes(text.getvalue().encode())
    return path


def read_back(path, index):
    table, _ = read_file(path, Options())
    return table[index]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "odd", ["007", "0x1F", "+5", "-0", " 8", "1e3", "7.0", "", "x", str(2**40), "9" * 19, "9" * 30]
)
def test_a_late_cell_among_whole_numbers_keeps_its_spelling(tmp_path, odd, ending):
    ids = [*NUMBERS[:2000], odd, *NUMBERS[2001:]]
    path = write(tmp_path / "a.csv", ending, id=ids, y_true=["a"] * ROWS)
    assert as_text(read_back(path, 0).data).to_pylist() == ids


@pytest.mark.parametrize("text", ["two\nlines", 'say ""\n"hi",\n\n3,a', "\n" * 300 + "x"])
def test_no_span_ends_inside_a_cell(tmp_path, text):
    texts = [f"{text}{row}" if row % 3 else "plain" for row in range(ROWS)]
    path = write(tmp_path / "a.csv", y_true=["a"] * ROWS, text=texts)
    assert as_text(read_back(path, 1).data).to_pylist() == texts


@pytest.mark.parametrize("cell", ['"one\nb,b"', '"\nb,b"', '"one\nb,b\nb,b"'])
def test_a_stray_quote_does_not_move_a_cut_into_a_cell(tmp_path, cell):
    text = 'y_true,text\na,5" nail\n' + ("a,plain\n" * 300 + f"a,{cell}\n") * 40
    (tmp_path / "a.csv").write_text(text)
    truth = read_back(tmp_path / "a.csv", 0)
    assert (len(truth), truth.labels.values) == (1 + 301 * 40, ["a"])


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("id", {}),
        ("y_true", {}),
        ("length", {}),
        ("score_id", {}),
        ("score", {"group_column": "score"}),
        ("pred_new", {"match": "exact"}),
    ],
)
def test_only_scores_lose_their_spelling(tmp_path, name, options):
    cells = [f"12.{row:04}" for row in range(ROWS)]
    path = write(tmp_path / "a.csv", y_pred=["a"] * ROWS, **{name: cells})
    table, _ = read_file(path, Options.of(options))
    assert as_text(table[1].data).to_pylist() == cells


def test_blank_lines_may_fill_a_span(tmp_path):
    (tmp_path / "a.csv").write_text("y_true,y_pred\n" + ("a,b\n" * 300 + "\n" * 3000) * 2)
    assert len(read_back(tmp_path / "a.csv", 0)) == 600


def test_labels_may_become_many_far_down(tmp_path):
    labels = ["a"] * 1000 + NUMBERS[:2000]
    found = read_back(write(tmp_path / "a.csv", y_true=labels), 0).labels
    assert [found.values[code] for code in found.codes] == labels


@pytest.mark.parametrize(
    ("odd", "value"), [("", None), ("NA", None), ("null", None), ("−.5", -0.5)]
)
def test_a_late_cell_among_scores(tmp_path, odd, value):
    scores = [f"{row / 3001:.6f}" for row in range(ROWS)]
    path = write(tmp_path / "a.csv", y_true=["a"] * ROWS, score=[*scores[:-1], odd])
    *numbers, last = read_back(path, 1).numbers.tolist()
    assert numbers == list(map(float, scores[:-1]))
    assert last == value or (value is None and last != last)


def test_a_late_ragged_row_is_named(tmp_path):
    path = write(tmp_path / "a.csv", id=NUMBERS, y_true=["a"] * ROWS, y_pred=["a"] * ROWS)
    path.write_text(path.read_text().replace("\n2500,a,a", "\n2500,a"))
    with pytest.raises(InputError, match="line 2,502 has 2 cells, not 3"):
        compare(path)


class TestIdsThatAreNotKept:
    @pytest.fixture(autouse=True)
    def every_file_is_large(self, monkeypatch):
        monkeypatch.setattr(tables, "LARGE", 0)

    def runs(self, folder, ids):
        def run(name, ids):
            truth = ["ab"[int(own[1:]) % 2] for own in ids]
            return write(folder / f"{name}.csv", id=ids, y_true=truth, y_pred=["a"] * len(ids))

        return [run("new", ids), run("main", [f"x{number}" for number in NUMBERS])]

    def test_each_file_is_parsed_once(self, tmp_path, monkeypatch):
        parsed, parse = [], Body._parse
        monkeypatch.setattr(Body, "_parse", lambda *own: parsed.append(1) or parse(*own))
        report = compare(self.runs(tmp_path, [f"x{number}" for number in reversed(NUMBERS)]))
        assert report.leaderboard["balanced_accuracy"].tolist() == [0.5, 0.5]
        assert len(parsed) == 2

    @pytest.mark.parametrize(
        ("extra", "message"), [("x9999", "1 id that .* lacks .first: x9999"), ("x5", "first: x5")]
    )
    def test_a_message_still_spells_them(self, tmp_path, extra, message):
        with pytest.raises(InputError, match=message):
            compare(self.runs(tmp_path, [*(f"x{number}" for number in NUMBERS), extra]))
