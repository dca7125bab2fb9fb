"""Names keep the part that differs."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.console import Console

import classwise
from classwise.render.excerpts.names import Names, told_apart
from classwise.render.page.markup import name
from samples import simulate

START = "support-intent-encoder-base-"


@pytest.mark.parametrize(
    ("runs", "short"),
    [
        ([f"{START}focal-batch64", f"{START}plain-batch64"], ["focal", "plain"]),
        (["main", f"{START}focal", f"{START}plain"], ["main", "focal", "plain"]),
        ([f"{START}seed-1", f"{START}seed-2"], ["seed-1", "seed-2"]),
        ([f"{START}lr3e-5-b8", f"{START}lr1e-5-b8"], ["lr3e-5", "lr1e-5"]),
        ([f"{START}p=0.25", f"{START}p=0.5"], ["p=0.25", "p=0.5"]),
        ([f"{START}v2", f"{START}v2-tuned"], ["v2", "v2-tuned"]),
        (["main", f"{START}main", f"{START}new"], ["main", f"{START}main", f"{START}new"]),
        (["model_a", "model_b"], ["model_a", "model_b"]),
    ],
)
def test_long_names_lose_what_they_share(runs, short):
    assert list(Names(runs, []).runs.values()) == short


@given(st.lists(st.text("ab-\x00\x01", max_size=4), min_size=1, unique=True), st.integers(0, 60))
def test_no_two_names_become_one(middles, padding):
    names = [f"{'x-' * padding}{middle}{'y' * padding}" for middle in middles]
    assert len(set(told_apart(names, 20))) == len(names)
    assert len(set(Names(names, []).runs.values())) == len(names)


def test_a_cut_keeps_the_letters_that_differ():
    names = [f"{'a' * 40} {word} {'z' * 40}" for word in ("cat", "dog")]
    assert [
        word in cut for word, cut in zip(("cat", "dog"), told_apart(names, 24), strict=True)
    ] == [True] * 2


def test_every_format_tells_the_runs_apart_and_the_json_keeps_them_whole():
    runs = [f"{START * 2}{word}-{START * 2}" for word in ("plain", "focal")]
    report = classwise.compare(simulate(runs=runs), prediction_column=runs)
    console = Console(record=True, width=200)
    console.print(report)
    assert "focal beats plain" in console.export_text()
    assert "`focal` beats `plain`" in report.to_markdown()
    assert 'focal</b> beats <b dir="auto">plain' in report.to_html(static=True)
    assert report.verdict.startswith(f"{runs[1]} beats {runs[0]}")


def test_a_name_breaks_at_its_separators_but_not_within_a_number():
    assert ">runs/<wbr>lr=<wbr>0.25_<wbr>final<" in name("runs/lr=0.25_final")
