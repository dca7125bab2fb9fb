"""fastText's lines: a label, and then its probability or the text that it is true of."""

import re

import pyarrow.compute as pc

from classwise.inputs.readers.content import Content
from classwise.inputs.table.arrow import strings
from classwise.inputs.table.table import Table
from classwise.options import Options

_LABELS = re.compile(r"^(?:__label__(\S+(?: +__label__\S+)*))?.*\n?", re.MULTILINE)


def read(content: Content, origin: str, options: Options) -> Table:
    """Keep the labels that start each line. Several stay together, as multi-label data."""
    labels = _LABELS.findall(content.whole().decode().rstrip())
    joined = pc.replace_substring_regex(strings(labels), " +__label__", ", ")
    return Table.of(origin, [""], [joined])
