"""Anything that a user has, into `Predictions`.

Five stages: read a table (`formats`, `objects`), give its columns roles (`roles`, `answers`), split
it into runs (`split`), encode its labels (`vocabulary`, `decide`) and align its rows (`align`).
"""
