"""The command from the outside. Each case in cases/ gives files, arguments and what must hold.

`expect` maps paths in the JSON to values; `findings` and `no_findings` list codes; `exit` is the
exit code, and `says` what the error must mention.
"""

import functools
import operator
import shlex
import subprocess
import tomllib
from pathlib import Path

import pytest

from outcome import Outcome
from samples import CLASSWISE, write_files

CASES = [
    pytest.param(case, id=f"{path.stem}: {case['name']}")
    for path in sorted(Path(__file__).with_name("cases").glob("*.toml"))
    for case in tomllib.loads(path.read_text("utf-8"))["case"]
]


@pytest.mark.parametrize("case", CASES)
def test_case(case, command, tmp_path):
    arguments = f"{case['args']} --format json"
    write_files(tmp_path, case.get("files", {}))
    if "<(" in arguments or "*" in arguments:
        line = ["bash", "-c", f"{shlex.join(CLASSWISE)} {arguments}"]
        done = subprocess.run(line, capture_output=True, text=True, check=False)
        outcome = Outcome(done.returncode, done.stdout, done.stderr)
    else:
        outcome = command(arguments)

    assert outcome.code == case.get("exit", 0), outcome.error
    if outcome.code == 2:
        outcome.assert_refused(*case["says"])
        return
    for path, wanted in case.get("expect", {}).items():
        got = functools.reduce(operator.getitem, path.split("/"), outcome.data)
        if isinstance(wanted, float):
            wanted = pytest.approx(wanted, abs=1e-6)
        assert got == (None if wanted == "null" else wanted), path
    codes = outcome.findings.keys() if "findings" in outcome.data else set()
    assert set(case.get("findings", [])) <= codes
    assert not codes & set(case.get("no_findings", []))
