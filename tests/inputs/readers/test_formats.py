"""Every format gives the same review, and a broken file one clear message."""

import bz2
import gzip
import io
import json
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import classwise
from samples import lines, numbers, saved, simulate


def csv(frame, **options):
    return frame.to_csv(index=False, **options).encode()


def arff(frame):
    header = "".join(f"@ATTRIBUTE '{name}' STRING\n" for name in frame)
    rows = frame.to_csv(index=False, header=False, quotechar="'")
    return f"% a comment\n@RELATION run\n{header}\n@DATA\n% another\n{rows}".encode()


WRITERS = {
    "comma.csv": csv,
    "semicolon.csv": lambda frame: (
        b"\xef\xbb\xbfResults\r\n\r\n" + csv(frame, sep=";", lineterminator="\r\n")
    ),
    "bar.txt": lambda frame: csv(frame, sep="|"),
    "tab.tsv": lambda frame: csv(frame, sep="\t", quoting=1),
    "indexed.csv": lambda frame: frame.to_csv().encode(),
    "run.csv.gz": lambda frame: gzip.compress(csv(frame)),
    "run.csv.bz2": lambda frame: bz2.compress(csv(frame)),
    "run.csv.zst": lambda frame: pa.compress(csv(frame), "zstd", asbytes=True),
    "lines.jsonl": lambda frame: frame.to_json(orient="records", lines=True).encode(),
    **{
        f"{orient}.json": lambda frame, orient=orient: frame.to_json(orient=orient).encode()
        for orient in ("records", "columns", "index", "split")
    },
    "lists.json": lambda frame: json.dumps(frame.to_dict("list")).encode(),
    "wrapped.json": lambda frame: json.dumps(
        {"seed": 1, "rows": frame.to_dict("records")}
    ).encode(),
    "run.parquet": lambda frame: frame.set_index("id").to_parquet(),
    "categories.parquet": lambda frame: frame.astype("category").to_parquet(),
    "run.feather": lambda frame: saved(frame.reset_index(drop=True).to_feather),
    "run.xlsx": lambda frame: saved(
        lambda file: frame.to_excel(file, index=False, startrow=2, startcol=1)
    ),
    "run.arff": arff,
    "run.npy": lambda frame: saved(
        lambda file: np.save(
            file, np.rec.fromarrays([frame[c].tolist() for c in frame], names=list(frame))
        )
    ),
}
LABEL_SETS = [[0, 1, 2], [-1, 1], ["cat", "None", "big dog, brown", "Ünï"], [False, True]]
SPELLINGS = [
    lambda label: label,
    lambda label: f" {label} ".upper(),
    lambda label: f"**{label}**",
    lambda label: f"__label__{label}",
    lambda label: label if isinstance(label, str) else float(label),
    lambda label: f"{label}." if isinstance(label, str) else f"tensor({int(label)})",
]


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=8)
@given(st.sampled_from(LABEL_SETS), st.sampled_from(SPELLINGS), st.integers(0, 999), st.booleans())
def test_format_order_and_spelling_change_nothing(
    tmp_path_factory, name, labels, spell, seed, text_ids
):
    wide = simulate(labels, 60, seed=seed)
    wide["id"] = [f"0{n}-é" if text_ids else 10**14 + n for n in range(len(wide))]
    expected = classwise.compare(wide, prediction_column=["main", "new"]).to_dict()

    runs = {}
    for shuffle, run in enumerate(["main", "new"]):
        frame = wide[["id", "y_true"]].assign(y_pred=[spell(label) for label in wide[run].tolist()])
        runs[run] = tmp_path_factory.mktemp(run) / name
        runs[run].write_bytes(WRITERS[name](frame.sample(frac=1, random_state=seed + shuffle)))
    assert numbers(classwise.compare(runs).to_dict()) == pytest.approx(numbers(expected))


FRAME = simulate(["cat", "dog"], 300).rename(columns={"main": "y_pred"}).assign(id=range(300))
BINARY = [name for name in WRITERS if not name.endswith((".csv", ".tsv", ".txt", ".arff"))]


@pytest.mark.parametrize("name", BINARY)
def test_a_file_cut_short_is_refused(report, name):
    whole = WRITERS[name](FRAME)
    report(name, {name: whole[: len(whole) * 2 // 3 + 1]}).assert_refused(name)


@pytest.mark.parametrize(
    "name", ["run.parquet", "run.xlsx", "run.feather", "run.npy", "run.csv.gz"]
)
def test_a_file_of_another_kind_is_refused(report, name):
    report("a.csv", {"a.csv": WRITERS[name](FRAME)}).assert_refused("a.csv", "its name says")
    report(name, {name: csv(FRAME)}).assert_refused(name)


class Tripwire:
    def __reduce__(self):
        return open, ("unpickled", "w")


@pytest.mark.parametrize("name", ["a.pkl", "a.npy", "b.npy"])
def test_nothing_is_unpickled(report, tmp_path, name):
    in_array = saved(lambda file: np.save(file, np.array([Tripwire()]), allow_pickle=True))
    report(name, {name: in_array if name == "b.npy" else pickle.dumps(Tripwire())}).assert_refused(
        "pickle"
    )
    assert not (tmp_path / "unpickled").exists()


def array(values):
    return saved(lambda file: np.save(file, np.asarray(values)))


@pytest.mark.parametrize(
    ("run", "truth"),
    [
        ([0, 1, 1, 1], [0, 0, 1, 1]),
        ([[0], [1], [1], [1]], np.array([0, 0, 1, 1], ">i2")),
        (np.float16([0.1, 0.7, 0.8, 0.9]), [False, False, True, True]),
        ([[2.5, -1], [0, 1], [-3, 4], [1, 2]], [[1, 0], [1, 0], [0, 1], [0, 1]]),
        ([[9, 1], [2, 8], [3, 7], [0, 10]], ["cat", "cat", "dog", "dog"]),
        ([[0.8, 0.1, 0.1], [0.1, 0.8, 0.1], [0.1, 0.1, 0.8], [0, 0, 1]], [0, 0, 2, 2]),
    ],
)
def test_arrays(report, run, truth):
    assert (
        report("a.npy --truth y.npy", {"a.npy": array(run), "y.npy": array(truth)}).score() == 0.75
    )


def test_array_columns_follow_the_label_names(report):
    files = {
        "a.npy": array([[0.9, 0.1], [0.2, 0.8]]),
        "y.npy": array(["dog", "cat"]),
        "n.txt": "dog\ncat\n",
    }
    assert report("a.npy --truth y.npy", files).score() == 0
    assert report("a.npy --truth y.npy --label-names n.txt").score() == 1


@pytest.mark.parametrize(
    ("truth", "word"), [([[1, 1], [0, 1]], "multi-label"), (np.zeros((2, 2, 2)), "shape")]
)
def test_arrays_that_are_not_one_label_a_row(report, truth, word):
    report("a.npy --truth y.npy", {"a.npy": array([0, 1]), "y.npy": array(truth)}).assert_refused(
        word
    )


@pytest.mark.parametrize(
    "text",
    ['["x", "y", "y", "y"]', '{"d": "y", "c": "y", "b": "y", "a": "x"}', '"x"\n"y"\n\n"y"\n"y"\n'],
)
def test_json_with_labels_alone(report, text):
    files = {"a.json": text, "gold.csv": "id,label\na,x\nb,x\nc,y\nd,y\n"}
    assert report("a.json --truth gold.csv", files).score() == 0.75


def test_json_keeps_long_ids_and_names_a_broken_line(report):
    lines = [f'{{"id": {10**25 + n}, "y_true": {n}, "y_pred": NaN}}' for n in range(2)]
    lines += ['{"id": 1, "y_true": 1, "y_pred": true}']
    assert report("a.jsonl", {"a.jsonl": "\n".join(lines)}).score() == 0.25
    report("a.jsonl", {"a.jsonl": "\n".join([*lines, "", '{"id": 2,'])}).assert_refused("line 5")


def test_a_workbook_with_several_sheets(report, tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"about": ["notes"]}).to_excel(book, sheet_name="cover", index=False)
        FRAME.to_excel(book, sheet_name="test", index=False)
    assert report("a.xlsx").data["rows"] == 300
    with pd.ExcelWriter(tmp_path / "a.xlsx", mode="a") as book:
        FRAME.head(9).to_excel(book, sheet_name="validation", index=False)
    report("a.xlsx").assert_refused("--sheet", "validation")
    assert report("a.xlsx --sheet validation").data["rows"] == 9


def test_merged_cells_hold_their_value_in_every_row(report, tmp_path):
    frame = FRAME.sort_values("y_true").set_index(["y_true", "id"])
    frame.to_excel(tmp_path / "a.xlsx", startrow=3, startcol=1)
    expected = classwise.compare(FRAME).leaderboard["balanced_accuracy"].item()
    assert (report("a.xlsx").data["rows"], report("a.xlsx").score()) == (300, expected)


def test_hidden_sheets_never_win_and_flags_choose_among_the_others(report, tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        FRAME.head(20).rename(columns={"y_true": "soll", "y_pred": "ist"}).to_excel(
            book, sheet_name="b"
        )
        FRAME.head(30).to_excel(book, sheet_name="test")
        FRAME.to_excel(book, sheet_name="old")
        book.sheets["old"].sheet_state = "hidden"
    assert report("a.xlsx").data["rows"] == 30
    assert report("a.xlsx --truth-column soll --prediction-column ist").data["rows"] == 20
    assert report("a.xlsx --sheet old").data["rows"] == 300


def test_arrows_views_and_awkward_dictionaries():
    views = pa.table({"model": [*"aabb"], "y_true": [*"xyxy"], "y_pred": [*"xyxx"]})
    views = views.cast(pa.schema([(name, pa.string_view()) for name in views.column_names]))
    assert classwise.compare(views).leaderboard["accuracy"].tolist() == [1, 0.5]

    def dictionary(values):
        return pa.DictionaryArray.from_arrays(pa.array(range(len(values)), pa.int8()), values)

    halves = [[f"c{n}" for n in range(start, start + 100)] for start in (0, 100)]
    truth = pa.chunked_array(map(dictionary, halves))
    answers = pa.chunked_array([dictionary(halves[0]), dictionary([*halves[1][:-2], None, "c0"])])
    board = classwise.compare(pa.table({"y_true": truth, "y_pred": answers})).leaderboard
    assert board["accuracy"].item() == 0.99


@pytest.mark.parametrize(
    "ids",
    [
        pd.date_range("2024-01-01", periods=4),
        pd.date_range("2024-01-01", periods=4, freq="10h"),
        pd.date_range("2024-01-01", periods=4, freq="250ms", tz="UTC"),
        pd.date_range("2024-01-01", periods=4, tz="Europe/Paris"),
        [Decimal(text) for text in ("0E-9", "1.500000000", "10.000000000", "100.000000000")],
    ],
)
def test_typed_ids_and_slices_match_a_csvs(report, ids):
    frame = pd.DataFrame({"id": ids, "y_true": [*"xxyy"], "y_pred": "x", "new": [True, False] * 2})
    typed = frame.astype({"id": float}) if isinstance(ids, list) else frame
    files = {"a.csv": csv(typed).replace(b"True", b"true"), "b.parquet": frame[::-1].to_parquet()}
    data = report("a.csv b.parquet --slice new", files).data
    assert data["comparisons"]["b"]["verdict"] == "identical"
    assert list(data["slices"]["new"]) == ["False", "true"]


@pytest.mark.parametrize(
    ("rows", "score"),
    [
        ("x\tx\nx\t y\n  % a comment\ny , y % another\n'y',y\n", 0.75),
        ("x,x,{3}\nx,'y'\ny,y, {0.5} % weighted\n", 0.875),
        ("'5% x','5% x'\n'5% x',y\ny,y\n", 0.75),
    ],
)
def test_arff_as_its_grammar_allows(report, rows, score):
    header = "@relation r\n@attribute actual string\n@attribute predicted string\n@data % rows\n"
    assert report("a.arff", {"a.arff": header + rows}).score() == score


@pytest.mark.parametrize(
    "convert",
    [
        np.ndarray.tolist,
        list,
        lambda flags: flags,
        lambda flags: list(flags.astype(np.int64)),
        lambda flags: list(flags.astype(np.float32)),
        lambda flags: list(np.where(flags, "yes", "no")),
        lambda flags: pl.Series(np.where(flags, "yes", "no")),
        lambda flags: pl.Series(np.where(flags, "yes", "no"), dtype=pl.Categorical),
    ],
)
def test_labels_in_any_of_pythons_containers(convert):
    truth, answers = (convert(np.array(own, bool)) for own in ([0, 0, 1, 1], [0, 1, 1, 1]))
    apart = classwise.compare({"a": answers}, truth=truth)
    together = classwise.compare({"a": {"y_true": truth, "y_pred": answers}})
    for report in (apart, together):
        assert report.to_dict()["models"]["a"]["balanced_accuracy"]["value"] == 0.75


@pytest.mark.parametrize("suffix", ["json", "jsonl"])
def test_json_may_hold_nan_and_fields_that_start_late(report, suffix):
    rows = [{"y_true": n % 2, "y_pred": n % 2, "loss": 0.5} for n in range(12_000)]
    rows[-1] |= {"loss": float("nan"), "y_pred": None, "site": "late"}
    text = json.dumps(rows) if suffix == "json" else "\n".join(map(json.dumps, rows))
    outcome = report(f"a.{suffix} --slice site", {f"a.{suffix}": text})
    assert outcome.score() == pytest.approx(1 - 1 / 12_000, abs=1e-9)
    assert "late" in outcome.out


def test_an_index_is_kept_however_pandas_stores_it(report):
    run = pd.DataFrame({"pred": [0, 1, 0]}, pd.RangeIndex(1, 4, name="id"))
    files = {"a.parquet": run.to_parquet(), "t.csv": lines("id,label/2,1/3,0/1,0")}
    assert report("a.parquet --truth t.csv", files).score() == 1
    shuffled = {"a.json": run.iloc[[2, 0, 1]].to_json(orient="split")}
    assert report("a.json --truth t.csv", shuffled).score() == 1


def test_arrow_types_that_are_not_text(report):
    table = pa.table(
        {"id": [b"\xff\x01", b"\xff\x02"], "y_true": [b"x", b"y"], "y_pred": ["x", "x"]}
    )
    stream = io.BytesIO()
    with pa.ipc.new_stream(stream, table.schema) as writer:
        writer.write_table(table)
    assert report("a.arrow", {"a.arrow": stream.getvalue()}).score() == 0.5

    frame = pd.DataFrame({"y_true": [0, 1], "y_pred": [0, 1], "age": pd.cut([5, 50], [0, 18, 99])})
    assert list(classwise.compare(frame, slice="age").to_dict()["slices"]["age"]) == [
        "(0, 18]",
        "(18, 99]",
    ]
