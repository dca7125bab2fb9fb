"""What a line is: an item, a count, a subtotal, or one of an item's several lines."""

import numpy as np
import pandas as pd
import pytest

from samples import lines, simulate

CELLS = ["a,a,40", "a,b,10", "b,a,5", "b,b,45"]
RUN = simulate(2, 100, ["y_pred"])


def counted(header, extra=("",) * 4):
    return {"a.csv": lines("/".join([header, *map("".join, zip(CELLS, extra, strict=True))]))}


@pytest.mark.parametrize("name", ["COUNT(*)", "len", "nPredictions", "Freq"])
def test_counts_with_known_names(report, name):
    assert report("a.csv", counted(f"y_true,y_pred,{name}")).data["rows"] == 100


@pytest.mark.parametrize("cell", ["", "n/a", "about 9", "９"])
def test_a_bad_count_is_named_and_never_makes_the_lines_items(report, cell):
    files = {"a.csv": counted("y_true,y_pred,count")["a.csv"] + f"b,c,{cell}\n"}
    report("a.csv", files).assert_refused("row 5")


def test_a_count_beside_its_share(report):
    files = counted("y_true,y_pred,n,share", [",0.4", ",0.1", ",0.05", ",0.45"])
    assert report("a.csv", files).data["rows"] == 100


@pytest.mark.parametrize(
    "files",
    [
        counted("y_true,y_pred,f0_"),
        counted("y_true,y_pred,count,row", [",1", ",2", ",3", ",4"]),
        {"a.csv": RUN.assign(day=np.arange(100) % 5).value_counts().rename("k").to_csv()},
        {"a.csv": RUN.value_counts(normalize=True).to_csv()},
    ],
)
def test_what_may_be_counts_stops(report, files):
    report("a.csv", files).assert_refused("--count-column")


def test_a_size_beside_a_score_is_a_feature(report):
    random = np.random.default_rng(0)
    run = RUN.assign(prob=random.random(100), size=random.integers(100, 9000, 100))
    assert report("a.csv", {"a.csv": run.to_csv(index=False)}).data["rows"] == 100


@pytest.mark.parametrize("totals", ["a,,50/b,,50/,,100", "a,All,50/b,All,50", ",a,45/,b,55"])
@pytest.mark.parametrize("flags", ["", "--count-column n"])
def test_subtotals_stop(report, totals, flags):
    files = {"a.csv": counted("y_true,y_pred,n")["a.csv"] + lines(totals)}
    report(f"a.csv {flags}", files).assert_refused("subtotals", "row 5")


def test_empty_answers_in_a_counted_table_are_no_subtotals(report):
    files = {"a.csv": counted("y_true,y_pred,n")["a.csv"] + "a,,30\n"}
    assert report("a.csv", files).score() == 0.7


@pytest.mark.parametrize("by", [["seed"], ["item"], ["fold", "seed"]])
def test_models_stacked_in_any_way_stop(report, by):
    run = RUN.assign(item=range(100), fold=np.arange(100) // 20)
    frame = pd.concat([run.assign(seed=n) for n in range(3)]).sort_values(by, kind="stable")
    files = {"a.csv": frame.drop(columns="item").to_csv(index=False)}
    report("a.csv", files).assert_refused("--model-column seed")
    assert report("a.csv --slice seed").data["rows"] == 300


@pytest.mark.parametrize("truth", [["x"] * 10 + ["y"] * 10, ["x", "y"] * 10])
def test_folds_with_a_sorted_or_cycling_truth_are_one_run(report, truth):
    folds = pd.concat([pd.DataFrame({"k": n, "y_true": truth, "y_pred": "x"}) for n in range(3)])
    assert report("a.csv", {"a.csv": folds.to_csv(index=False)}).data["rows"] == 60


def test_a_model_column_whose_classes_are_even_by_chance_is_a_feature(report):
    run = "y_true,y_pred,model/x,x,golf/y,y,polo/y,y,golf/x,y,polo"
    assert list(report("a.csv", {"a.csv": lines(run)}).data["models"]) == ["a"]


def test_an_id_that_names_folds_is_no_id(report):
    run = RUN.assign(id=[f"Fold{n % 4}" for n in range(100)])
    assert report("a.csv", {"a.csv": run.to_csv(index=False)}).data["rows"] == 100


@pytest.mark.parametrize("by", ["item", "label"])
def test_a_line_for_each_item_and_class_stops(report, by):
    scores = pd.DataFrame({"item": range(100), "y_true": RUN["y_true"], "c0": 0.4, "c1": 0.6})
    long = scores.melt(["item", "y_true"], var_name="label", value_name="p").sort_values(by)
    files = {"a.csv": long.rename(columns={"label": "y_pred"}).to_csv(index=False)}
    report("a.csv", files).assert_refused("a line for each 'item'")


def test_counts_in_pieces(report):
    counted = {f"a/fold{n}.csv": "y_true,y_pred,count\nx,x,9\ny,y,4\n" for n in (1, 2)}
    report("a", counted).assert_refused("--count-column")
    matrices = {"m/fold1.csv": ",x,y,All\nx,3,1,4\ny,0,1,1\n", "m/fold2.csv": ",y,x\ny,0,1\n"}
    assert report("a=m --matrix", matrices).score() == 0.625
