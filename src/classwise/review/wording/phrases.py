"""Holds the phrases that the verdicts, the findings and the gate share."""

from classwise.text import cell, model


def after(opening: str, sentence: str) -> str:
    """Put some words before a sentence, which then loses its capital."""
    return f"{opening} {sentence[:1].lower()}{sentence[1:]}"


def naming_set(name: str, sentence: str) -> str:
    """Say which test set a sentence is about."""
    return f"On {cell(name)}: {sentence}"


def naming_baseline(baseline: str, sentence: str) -> str:
    """Say which further baseline a sentence is about, unless it says so itself."""
    name = model(baseline)
    return sentence if name in sentence else after(f"Against {name}:", sentence)
