import math

import pytest

from classwise import text


@pytest.mark.parametrize(
    ("write", "value", "written"),
    [
        (text.percent, 0, "0.0%"),
        (text.percent, 1, "100.0%"),
        (text.percent, 0.0004, "<0.1%"),
        (text.percent, 0.0005, "<0.1%"),
        (text.percent, 0.9996, ">99.9%"),
        (text.percent, -0.0001, ">−0.1%"),
        (text.percent, -1e-17, "0.0%"),
        (text.percent, math.nan, "–"),
        (text.signed, 0.212, "+21.2"),
        (text.signed, -0.00003, "−0.003"),
        (text.signed, 1e-17, "0.0"),
        (text.decimal, 0.99999, ">0.999"),
        (text.decimal, -0.00042, "−0.00042"),
        (text.amount, 110_000_000_000, "110,000,000,000"),
        (text.amount, 2 / 3, "0.67"),
        (text.amount, 0.0004, "0.0004"),
        (text.level, 0.95, "95%"),
        (text.level, 1 - 0.05 / 19_000, "99.99974%"),
    ],
)
def test_nothing_is_rounded_to_zero_or_to_perfect(write, value, written):
    assert write(value) == written


def test_users_text_cannot_break_out_of_its_piece():
    sentence = text.model("a\x03\x01code\x02b") + " wins"
    assert list(text.pieces(sentence)) == [
        ("model", "a\ufffd\ufffdcode\ufffdb"),
        ("plain", " wins"),
    ]


def test_lists():
    assert [text.listed("abcde"[:n]) for n in (1, 2, 4, 5)] == [
        "a",
        "a and b",
        "a, b, c and d",
        "a, b, c and 2 more",
    ]
