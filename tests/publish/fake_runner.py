"""Enough of a GitHub Actions runner to run the steps of action.yml in order."""

import os
import re
import subprocess
import sys
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
ARTIFACT_URL = "https://github.test/acme/models/actions/runs/1/artifacts/2"

# Stands in for Python in the install step, which would otherwise need a package index: its
# "virtual environment" holds the classwise under test, and its pip only says what it was asked.
# Like the real one in a container, it starts only if it is told where its library is.
PYTHON = f"""#!/bin/bash
[[ $LD_LIBRARY_PATH == */python/lib* ]] || exit 127
if [[ $3 == venv ]]; then
  mkdir "$4/bin"
  ln -s "$0" "$4/bin/python"
  ln -s "$0" "$4/bin/classwise"
elif [[ $0 == */classwise ]]; then
  exec "{Path(sys.executable).with_name("classwise")}" "$@"
else
  echo "$3 $4 ${{!#}}"
fi
"""


class Job:
    def __init__(self, workspace, temporary, variables):
        self.workspace = workspace
        self.temporary = temporary
        self.variables = variables | {"GITHUB_ACTOR": "author"}
        self.context = {"github.token": self.variables.pop("GITHUB_TOKEN")}
        self.upload_works = True
        temporary.mkdir()

    @property
    def summary(self):
        return (self.temporary / "summary").read_text()

    def output(self, name):
        return self._filled(ACTION["outputs"][name]["value"])

    def run(self, inputs):
        """Return the name of the step that failed, if one did."""
        self.log, self.uploaded = "", None
        (self.temporary / "summary").write_text("")
        for name, declared in ACTION["inputs"].items():
            value = inputs[name] if name in inputs else self._filled(declared["default"])
            self.context[f"inputs.{name}"] = str(value).lower() if type(value) is bool else value
        for step in ACTION["runs"]["steps"]:
            if "if" in step and not self._holds(step["if"]):
                continue
            outputs = self._shell(step) if "run" in step else self._stand_in(step)
            if outputs is None and not step.get("continue-on-error"):
                return step["name"]
            for name, value in (outputs or {}).items():
                self.context[f"steps.{step['id']}.outputs.{name}"] = value
        return None

    def _value(self, expression):
        terms = (term.strip() for term in expression.split("||"))
        values = (term[1:-1] if term[0] == "'" else self.context.get(term) for term in terms)
        return next(filter(None, values), "")

    def _filled(self, text):
        return re.sub(r"\$\{\{(.*?)\}\}", lambda match: self._value(match[1]), text)

    def _holds(self, condition):
        left, operator, right = condition.split()
        return (self._value(left) == self._value(right)) == {"==": True, "!=": False}[operator]

    def _stand_in(self, step):
        if step["uses"].startswith("actions/setup-python@"):
            python = self.temporary / "python" / "bin" / "python"
            python.parent.mkdir(parents=True, exist_ok=True)
            python.write_text(PYTHON)
            python.chmod(0o755)
            return {"python-path": str(python)}
        if not self.upload_works:
            return None
        self.uploaded = Path(self._filled(step["with"]["path"])).read_text()
        return {"artifact-url": ARTIFACT_URL}

    def _shell(self, step):
        outputs = self.temporary / "outputs"
        outputs.write_text("")
        runner = {
            "GITHUB_ACTION_PATH": str(ROOT),
            "GITHUB_OUTPUT": str(outputs),
            "GITHUB_STEP_SUMMARY": str(self.temporary / "summary"),
            "RUNNER_TEMP": str(self.temporary),
        }
        declared = {name: self._filled(value) for name, value in step.get("env", {}).items()}
        finished = bash(
            step["run"],
            self.workspace / self._filled(step.get("working-directory", ".")),
            self.variables | runner | declared,
        )
        self.log += finished.stdout
        if finished.returncode:
            return None
        return dict(line.split("=", 1) for line in outputs.read_text().splitlines())


def bash(script, folder, variables):
    return subprocess.run(
        ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script],
        cwd=folder,
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
