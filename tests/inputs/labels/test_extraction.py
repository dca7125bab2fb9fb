"""`--extract` finds the class in free text, and nothing is extracted without it."""

import pandas as pd
import pytest

import classwise
from classwise.inputs.table.extraction import Extractor

LETTERS, TAGS = ["A", "B", "I"], ["spam", "not_spam", "very good", "good enough", "C++"]


@pytest.mark.parametrize(
    ("classes", "text", "first", "last"),
    [
        (LETTERS, "B. The liver", "B", "B"),
        (LETTERS, "It's a hard one, but I'd say (B), not **A**.", "B", "A"),
        (LETTERS, "BAD, as a B-list is", None, None),
        (LETTERS, "答案是B。", "B", "B"),
        (["(A)", "(B)"], "So the answer is (B).", "(B)", "(B)"),
        (TAGS, "SPAM? No, it is Not Spam", "spam", "not_spam"),
        (TAGS, "non-spam spammers", None, None),
        (TAGS, "very good enough", "good enough", "good enough"),
        (TAGS, "in c++, surely", "C++", "C++"),
        (["1", "2", "-1"], "Not 12, 1.5 or 0,2 but 2, or else -1.", "2", "-1"),
        (["Straße", "İzmir"], "die straße in İzmir", "Straße", "İzmir"),
    ],
)
def test_the_first_and_the_last_whole_word(classes, text, first, last):
    extract = Extractor(classes).extract
    assert (extract(text, "first"), extract(text, "last")) == (first or text, last or text)


@pytest.mark.parametrize(
    ("text", "answer"),
    [("ANSWER: B, not A", "B"), ("Answer: B", "B"), ("my answer: a guess", None), ("B?", None)],
)
def test_a_pattern(text, answer):
    assert Extractor(LETTERS).extract(text, r"ANSWER: (\w+)") == (answer or text)


def run(*answers, name="y_pred"):
    """Forty rows, of which these are the first answers, and the others are right."""
    truth = [*"AB" * 20]
    frame = pd.DataFrame({"y_true": truth, name: [*answers, *truth[len(answers) :]]})
    return {"a.csv": frame.to_csv(index=False)}


def test_brackets_and_dollars_are_wrappings(report):
    assert report("a.csv", run("(A)", "$B$", "$$A$$", "**(b)**")).score() == 1
    prices = ["$", "$$", "$$$", "$$$$"]
    assert classwise.balanced_accuracy(prices, prices[::-1]) == 0


def test_over_five_percent_of_unread_answers_stop(report):
    assert report("a.csv", run("A. One", "B. Two", "Pass", "Pass")).score() == 0.9
    report("a.csv", run("A. One", "B. Two", "B, or so")).assert_refused("--extract", "B, or so")
    assert report("a.csv --extract none").score() == report("a.csv --match exact").score() == 0.925
    assert report("a.csv --extract first").score() == 0.975


def test_a_counted_line_weighs_as_its_rows(report):
    text = "y_true,y_pred,n\nA,A,90\nB,B,90\nB,B. Two,{}\n"
    assert report("a.csv", {"a.csv": text.format(9)}).data["rows"] == 189
    report("a.csv", {"a.csv": text.format(10)}).assert_refused("--extract")


def test_a_weakly_named_column_of_sentences(report):
    report("a.csv", run(*["It is A.", "Not A, but B."] * 20, name="response")).assert_refused(
        "--extract"
    )
    reading = report("a.csv --extract last").data["reading"]
    assert "extracted as the last class" in reading["summary"]
    assert report(f"a.csv {reading['flags']}").score() == 1


def test_an_answer_that_is_a_class_stays(report):
    assert report("a.csv --extract '<(.)>|A'", run("A", "<B>", "<Z>", "no")).score() == 0.95


@pytest.mark.parametrize(("pattern", "word"), [("'(a'", "regular expression"), ("frist", "group")])
def test_a_bad_pattern_is_refused_before_any_file_is_read(report, pattern, word):
    report(f"missing.csv --extract {pattern}").assert_refused("--extract", word)
