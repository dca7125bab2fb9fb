"""Anything that a user has, into `Predictions`.

`load` runs five stages: read a table (`formats`), give its `columns` roles, `split` it into runs,
encode its `labels` and align its `rows`.
"""
