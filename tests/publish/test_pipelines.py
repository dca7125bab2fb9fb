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

from repositories import commit, git, predictions
from tools import require

PAGE = (ROOT / "docs" / "pull-requests.md").read_text()
WORKFLOW, GITLAB_JOB = re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL)
GATE_PAGE = (ROOT / "docs" / "gate.md").read_text()
[CONFIGURATION] = re.findall(r"```toml\n(.*?)```", GATE_PAGE, re.DOTALL)
DOCUMENTED = yaml.safe_load(WORKFLOW)["jobs"]["review"]["steps"][-1]["with"]
SCRIPTS = {step["name"]: step["run"] for step in ACTION["runs"]["steps"] if "run" in step}
SCRIPTS |= {path.name: path.read_text() for path in sorted((ROOT / "action").iterdir())}
GATE = "Fail if the gate failed"


@pytest.fixture
def workspace(tmp_path):
    return tmp_path / "work space"


@pytest.fixture
def check_out(tmp_path, workspace, monkeypatch):
    """Commit the base's files, then the head's, clone the head and return both hashes."""
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    origin = tmp_path / "origin"

    def clone(base, head, shallow=True, later=None):
        """With `later` files, the base moves on, and the head is merged into it as GitHub does."""
        git(tmp_path, "init", "--initial-branch=main", origin)
        commit(origin)
        base_hash = commit(origin, base)
        git(origin, "switch", "--create", "change")
        head_hash = commit(origin, head)
        git(origin, "switch", "main")
        if later:
            commit(origin, later)
            git(origin, "switch", "--create", "merge")
            git(origin, "merge", "--no-edit", "--strategy-option=theirs", "change")
            git(origin, "switch", "main")
        options = ["--depth=1"] * shallow + ["--branch", "merge" if later else "change"]
        git(tmp_path, "clone", *options, origin.as_uri(), workspace)
        return base_hash, head_hash

    return clone


@pytest.fixture
def pull_request(check_out, workspace, tmp_path, github):
    def start(base, head, **options):
        job = Job(workspace, tmp_path / "runner temp", github.variables)
        base_hash, head_hash = check_out(base, head, **options)
        job.context |= {
            "github.event.pull_request.number": "7",
            "github.event.pull_request.base.sha": base_hash,
            "github.event.pull_request.head.sha": head_hash,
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
    github.read_only = True
    if case == "fork":
        job.context["github.event.pull_request.head.repo.full_name"] = "fork/models"
    elif case == "dependabot":
        job.variables["GITHUB_ACTOR"] = "dependabot[bot]"
    elif case == "push":
        job.context = {"github.token": TOKEN}
    assert job.run(DOCUMENTED | {"comment": case != "switched off"}) == GATE, job.log
    assert "candidate" in job.summary
    assert github.bodies == []


def test_dependabot_comments_where_it_may(pull_request, github):
    job = pull_request(model(75), model(95))
    job.variables["GITHUB_ACTOR"] = "dependabot[bot]"
    assert (job.run(DOCUMENTED), len(github.bodies)) == (None, 1)


def test_anyone_elses_failed_comment_fails_the_job(pull_request, github):
    github.read_only = True
    assert pull_request(model(75), model(95)).run(DOCUMENTED) == "Comment on the pull request"


@pytest.mark.parametrize("base", [model(60), {}], ids=["weaker", "absent"])
def test_baseline_is_what_github_merged_into(pull_request, base):
    job = pull_request(base, model(75), later=model(95))
    assert job.run(DOCUMENTED) == GATE, job.log
    assert results(job)["models"]["main"]["balanced_accuracy"]["value"] == 0.975


def test_head_that_is_itself_a_merge_is_not_its_own_baseline(pull_request, workspace):
    job = pull_request(model(95), model(75), later=model(70))
    job.context["github.event.pull_request.head.sha"] = git(workspace, "rev-parse", "HEAD")
    assert job.run(DOCUMENTED) == GATE, job.log


def test_checkout_that_another_user_owns(pull_request, tmp_path):
    job = pull_request(model(95), model(75))
    job.variables |= {
        "GIT_TEST_ASSUME_DIFFERENT_OWNER": "1",
        "GIT_CONFIG_GLOBAL": str(tmp_path / "settings"),
    }
    git(tmp_path, "config", "--file=settings", "safe.directory", tmp_path / "origin" / ".git")
    assert job.run(DOCUMENTED) == GATE, job.log


def test_release_and_history_among_the_options(pull_request, workspace):
    job = pull_request(model(95), model(74), later=model(75), shallow=False)
    git(workspace, "tag", "v1.0", "origin/main~1")
    assert job.run(DOCUMENTED | {"options": "--against v1.0\n--history 5"}) == GATE, job.log
    assert (results(job)["baseline"], len(results(job)["history"])) == ("main", 2)


@pytest.mark.parametrize(("caught", "failed_step"), [(70, None), (69, GATE)])
def test_first_pull_request_is_held_to_its_floors_only(pull_request, github, caught, failed_step):
    job = pull_request({"pyproject.toml": CONFIGURATION + 'baseline = "main"'}, model(caught))
    rules = "delta.recall[*].high>=0\nrecall[fraud]>=0.7\n"
    assert job.run(DOCUMENTED | {"require": rules}) == failed_step, job.log
    assert "no baseline yet" in github.bodies[0]


@pytest.mark.parametrize(
    ("inputs", "failed_step", "reason"),
    [
        ({"baseline-file": "mistyped.csv"}, "Write the report", "committed neither"),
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
    assert job.run(DOCUMENTED) == "Fetch the base"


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


def test_documented_workflow_has_ten_lines():
    assert len(WORKFLOW.splitlines()) == 10


@pytest.mark.parametrize("folder", [".", "model"])
@pytest.mark.parametrize(("base", "status"), [(75, 0), (100, 1), (None, 0)])
def test_documented_gitlab_job(check_out, workspace, gitlab, folder, base, status):
    path = f"{folder}/predictions.csv"
    base_hash, _ = check_out({path: predictions(base)} if base else {}, {path: predictions(80)})
    variables = gitlab.variables | {
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": base_hash,
        "CI_JOB_URL": "https://gitlab.test/jobs/1",
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }
    [script] = yaml.safe_load(GITLAB_JOB)["model-review"]["script"]
    finished = bash(script, workspace / folder, variables)
    assert finished.returncode == status, finished.stdout
    assert "https://gitlab.test/jobs/1/artifacts/file/report.html" in gitlab.bodies[0]
    assert ("no baseline yet" in gitlab.bodies[0]) == (base is None)
    assert (workspace / folder / "report.html").exists()
