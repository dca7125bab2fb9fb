"""The action and the documented pipelines, with real Git, bash and classwise."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from publish.fake_runner import ACTION, ARTIFACT_URL, ROOT, Job, bash
from publish.fake_service import TOKEN

from tools import require

PAGE = (ROOT / "docs" / "pull-requests.md").read_text()
WORKFLOW, GITLAB_JOB = re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL)
[CONFIGURATION] = re.findall(r"```toml\n(.*?)```", PAGE, re.DOTALL)
DOCUMENTED = yaml.safe_load(WORKFLOW)["jobs"]["review"]["steps"][-1]["with"]
SCRIPTS = {step["name"]: step["run"] for step in ACTION["runs"]["steps"] if "run" in step}
GATE = "Fail if the gate failed"


def predictions(caught):
    """A model that catches this many of 100 frauds, and raises no false alarm."""
    rows = ["fraud,fraud"] * caught + ["fraud,fine"] * (100 - caught) + ["fine,fine"] * 100
    return "\n".join(["y_true,y_pred", *rows, ""])


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.test"]
    command = [require("git"), *identity, *arguments]
    return subprocess.check_output(command, cwd=folder, text=True).strip()


@pytest.fixture
def workspace(tmp_path):
    return tmp_path / "work space"


@pytest.fixture
def check_out(tmp_path, workspace, monkeypatch):
    """Commit the base's files, then the head's, clone the head and return the base's hash."""
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    origin = tmp_path / "origin"

    def commit(files):
        for name, text in files.items():
            (origin / name).parent.mkdir(exist_ok=True)
            (origin / name).write_text(text)
        git(origin, "add", ".")
        git(origin, "commit", "--allow-empty", "--message", "Change")
        return git(origin, "rev-parse", "HEAD")

    def clone(base, head, shallow=True):
        git(tmp_path, "init", "--initial-branch=main", origin)
        commit({})
        base_hash = commit(base)
        git(origin, "switch", "--create", "change")
        commit(head)
        git(origin, "switch", "main")
        depth = ["--depth=1"] if shallow else []
        git(tmp_path, "clone", *depth, "--branch=change", origin.as_uri(), workspace)
        return base_hash

    return clone


@pytest.fixture
def pull_request(check_out, workspace, tmp_path, github):
    def start(base, head, **options):
        job = Job(workspace, tmp_path / "runner temp", github.variables)
        job.context |= {
            "github.event.pull_request.number": "7",
            "github.event.pull_request.base.sha": check_out(base, head, **options),
            "github.event.pull_request.head.repo.full_name": "acme/models",
        }
        return job

    return start


def model(caught):
    return {"predictions.csv": predictions(caught)}


def results(job):
    return json.loads(Path(job.output("json")).read_text())


def test_improvement_is_published_in_one_comment(pull_request, github, workspace):
    job = pull_request(model(75), model(95))
    for _ in range(2):
        assert job.run(DOCUMENTED) is None, job.log
    report = Path(job.output("markdown")).read_text().rstrip()
    [comment] = github.bodies
    for published in (comment, job.summary):
        assert report in published
        assert f"[Full report]({ARTIFACT_URL})" in published
    assert results(job)["comparisons"]["candidate"]["verdict"] == "better"
    assert job.output("passed") == "true"
    assert "<html" in job.uploaded
    assert f"pip install {ROOT}" in job.log
    assert TOKEN not in job.log
    assert git(workspace, "status", "--porcelain") == ""


def test_regression_fails_only_after_it_is_published(pull_request, github):
    job = pull_request(model(95), model(75))
    assert job.run(DOCUMENTED) == GATE, job.log
    assert job.output("passed") == "false"
    assert ARTIFACT_URL in job.summary
    assert ARTIFACT_URL in github.bodies[0]


def test_input_switches_off_a_configured_gate(pull_request):
    job = pull_request(model(95), model(75) | {"pyproject.toml": CONFIGURATION})
    inputs = {"runs": "predictions.csv", "baseline-file": "predictions.csv", "comment": False}
    assert job.run(inputs) == GATE, job.log
    assert job.run(inputs | {"fail-on-regression": False}) is None, job.log


@pytest.mark.parametrize("case", ["fork", "dependabot", "push", "switched off"])
def test_summary_and_gate_work_without_a_comment(pull_request, github, case):
    job = pull_request(model(95), model(75))
    if case == "fork":
        job.context["github.event.pull_request.head.repo.full_name"] = "fork/models"
    elif case == "dependabot":
        job.variables["GITHUB_ACTOR"] = "dependabot[bot]"
    elif case == "push":
        job.context = {"github.token": TOKEN}
    assert job.run(DOCUMENTED | {"comment": case != "switched off"}) == GATE, job.log
    assert "candidate" in job.summary
    assert github.requests == []


@pytest.mark.parametrize(("caught", "failed_step"), [(70, None), (69, GATE)])
def test_first_pull_request_is_held_to_its_floors_only(pull_request, github, caught, failed_step):
    job = pull_request({"pyproject.toml": CONFIGURATION}, model(caught))
    rules = "delta.recall[*].high>=0\nrecall[fraud]>=0.7\n"
    assert job.run(DOCUMENTED | {"require": rules}) == failed_step, job.log
    assert "no baseline yet" in github.bodies[0]


@pytest.mark.parametrize(
    ("inputs", "failed_step", "reason"),
    [
        ({"baseline-file": "mistyped.csv"}, "Fetch the baseline", "committed neither"),
        ({"runs": "mistyped.csv"}, "Write the report", "mistyped.csv"),
        ({"fail-on-regression": "yes"}, "Write the report", "true or false"),
    ],
)
def test_mistake_fails_and_publishes_nothing(pull_request, github, inputs, failed_step, reason):
    job = pull_request(model(75), model(95))
    assert job.run(DOCUMENTED | inputs) == failed_step
    assert reason in job.log
    assert (job.summary, github.requests) == ("", [])


def test_unreachable_base_is_not_taken_for_a_first_pull_request(pull_request):
    job = pull_request(model(95), model(75))
    job.context["github.event.pull_request.base.sha"] = "1" * 40
    assert job.run(DOCUMENTED) == "Fetch the baseline"


def test_failed_upload_costs_only_the_link(pull_request, github):
    job = pull_request(model(75), model(95))
    job.upload_works = False
    assert job.run(DOCUMENTED) is None, job.log
    assert "Full report" not in github.bodies[0] + job.summary


def test_baseline_goes_through_gits_filters_and_history_stays_whole(pull_request, workspace):
    pointer = {"predictions.csv": "pointer", ".gitattributes": "*.csv filter=large"}
    job = pull_request(pointer, model(95), shallow=False)
    git(workspace, "config", "filter.large.smudge", f"printf '{predictions(75)}'")
    assert job.run(DOCUMENTED | {"comment": False}) is None, job.log
    assert results(job)["models"]["main"]["balanced_accuracy"]["value"] == 0.875
    assert git(workspace, "rev-list", "--count", "HEAD") == "3"


def test_inputs_stay_text(pull_request, github, workspace):
    text = "it's $(touch ran) `touch ran`; *"
    path = f"my models/{text}.csv"
    job = pull_request({path: predictions(75)}, {path: predictions(95)})
    inputs = {
        "working-directory": "my models",
        "runs": f"\n  new model={text}.csv\n\n-dashed={text}.csv\n",
        "baseline-file": f"{text}.csv",
        "options": f"--title {text}\n\n--static\n--confidence=0.9",
        "key": text,
    }
    assert job.run(inputs) is None, job.log
    assert set(results(job)["models"]) == {"main", "new model", "-dashed"}
    assert "$(touch ran) `touch ran`; *" in job.uploaded
    assert "touch%20ran" in github.bodies[0].splitlines()[0]
    assert list(workspace.rglob("ran")) == []
    # The names are printed only while the runner ignores commands in the log.
    assert "new model" in job.log
    assert "new model" not in re.sub(r"(?s)::stop-commands::(\S+)\n.*\n::\1::\n", "", job.log)


@pytest.mark.parametrize("name", SCRIPTS)
def test_script_has_no_expression_and_passes_shellcheck(name):
    assert "${{" not in SCRIPTS[name]
    command = [require("shellcheck"), "--shell=bash", "-"]
    checked = subprocess.run(command, input=SCRIPTS[name], capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout


def test_actionlint_accepts_the_documented_workflow(tmp_path):
    # As a local action, its metadata and the workflow's use of its inputs are checked too.
    git(tmp_path, "init")
    (tmp_path / "action.yml").write_text((ROOT / "action.yml").read_text())
    workflows = tmp_path / ".github" / "workflows"
    workflows.mkdir(parents=True)
    (workflows / "documented.yml").write_text(WORKFLOW)
    (workflows / "local.yml").write_text(WORKFLOW.replace("OWNER/classwise@main", "./"))
    checked = subprocess.run([require("actionlint")], cwd=tmp_path, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout + checked.stderr


def test_every_input_and_output_is_documented():
    assert [name for name in ACTION["inputs"] | ACTION["outputs"] if f"`{name}`" not in PAGE] == []


@pytest.mark.parametrize(("base", "status"), [(model(75), 0), (model(100), 1), ({}, 0)])
def test_documented_gitlab_job(check_out, workspace, gitlab, base, status):
    variables = gitlab.variables | {
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": check_out(base, model(80)),
        "CI_JOB_URL": "https://gitlab.test/jobs/1",
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }
    [script] = yaml.safe_load(GITLAB_JOB)["model-review"]["script"]
    finished = bash(script, workspace, variables)
    assert finished.returncode == status, finished.stdout
    assert "https://gitlab.test/jobs/1/artifacts/file/report.html" in gitlab.bodies[0]
    assert (workspace / "report.html").exists()
