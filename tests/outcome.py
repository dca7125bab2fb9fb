"""What a command did."""

import json
from dataclasses import dataclass

import pytest


@dataclass
class Outcome:
    code: int
    out: str
    error: str

    @property
    def data(self):
        assert self.code in (0, 1), self.error
        return json.loads(self.out, parse_constant=pytest.fail)

    @property
    def findings(self):
        return {finding["code"]: finding["message"] for finding in self.data["findings"]}

    @property
    def hint(self):
        assert self.code == 2, self.out[:500]
        return self.error.partition("hint: ")[2]

    def score(self, run="a"):
        return self.data["models"][run]["balanced_accuracy"]["value"]

    def assert_refused(self, *words):
        assert self.code == 2, self.out[:500]
        assert "itself failed" not in self.error
        assert not self.out
        for word in words:
            assert word.lower() in self.error.lower(), self.error
