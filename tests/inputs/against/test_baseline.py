"""`--against` finds the baseline in Git, and only a run that is really new goes without one."""

import gzip
import shlex

import pandas as pd
import pytest

import classwise
from repositories import commit, git, predictions, with_ids
from samples import saved
from tools import require

GOOD, BAD = predictions(95), predictions(40)
OTHER = with_ids(BAD)  # Git sees no likeness between this and the others.
GATE = "--against main --fail-on-regression"


def assert_caught(outcome, shown):
    assert outcome.code == 1, outcome.error
    assert outcome.score("main") == 0.975
    assert shown in [own["path"] for own in outcome.data["inputs"]]


@pytest.mark.parametrize(
    "name", ["p.csv", "my runs/é 'p'.csv", "-p.csv", ":p[1]*.csv", "a=b/p.csv"]
)
def test_regression_fails(branch, report, command, name):
    branch({name: GOOD}, {name: BAD})
    outcome = command(f"report {GATE} --format json -- {shlex.quote(name)}")
    assert_caught(outcome, f"main:{name}")


def test_paths_start_at_the_current_folder(branch, report, repository, monkeypatch):
    branch({"model/p.csv": GOOD, "p.csv": BAD}, {"model/p.csv": BAD})
    monkeypatch.chdir(repository / "model")
    assert_caught(report(f"p.csv {GATE}"), "main:model/p.csv")
    outcome = report("../model/p.csv --against main:p.csv --fail-on-regression")
    assert_caught(outcome, "main:model/p.csv")
    monkeypatch.chdir(repository.parent)
    assert_caught(report(f"{repository}/model/p.csv {GATE}"), "main:model/p.csv")


def test_folder_is_read_by_the_same_rules_as_on_disk(branch, report):
    header, *rows = GOOD.splitlines(keepends=True)
    pieces = {f"run/part-{n}.csv": header + "".join(rows[n::2]) for n in (0, 1)}
    clutter = {"run/_SUCCESS": "", "run/README.md": "", "run/r.json": '{"schema": 1, "rows": 3}'}
    branch(pieces | clutter, dict.fromkeys(pieces) | {"run/part-7.csv": BAD})
    assert_caught(report(f"run {GATE}"), "main:run/part-1.csv")


def test_binary_formats_and_python(branch, repository, command):
    old = pd.DataFrame([line.split(",") for line in GOOD.split()[1:]], columns=["y_true", "y_pred"])
    branch({"p.parquet": saved(old.to_parquet)})
    result = classwise.compare({"new": old.assign(y_pred="fine")}, against="old=main:p.parquet")
    assert result.verdict.startswith("new is 47.5 points worse than old")


def test_baseline_is_named_after_the_last_part(branch, report, clone):
    branch({"p.csv": GOOD}, {"p.csv": BAD})
    clone()
    assert_caught(report("p.csv --against origin/main --fail-on-regression"), "origin/main:p.csv")
    report(f"p.csv {GATE}").assert_refused("did you mean 'origin/main'")


def test_file_with_several_models(branch, report):
    old, new = (
        own.replace("\n", ",fine\n").replace("y_pred,fine", "pred_svm,pred_main")
        for own in (GOOD, BAD)
    )
    branch({"p.csv": old}, {"p.csv": new})
    report(f"p.csv {GATE}").assert_refused("main:p.csv holds several runs")
    assert_caught(report(f"p.csv {GATE} --prediction-column pred_svm"), "main:p.csv")


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("p.csv --against mian", "no revision 'mian'"),
        ("p.csv --against main..change", "no revision"),
        ("p.csv --against ^main", "no revision"),
        ("p.csv --against ''", "names no revision"),
        ("p.csv --against main=:p.csv", "names no revision"),
        ("p.csv --against main:", "empty path"),
        ("p.csv --against=--all", "names no revision"),
        ("p.csv --against main:typo.csv", "typo.csv is committed neither"),
        ("untracked.csv --against main", "untracked.csv is committed neither"),
        ("ignored.csv --against main", "Git ignores it"),
        ("empty --against main", "empty is committed neither"),
        ("p.csv untracked.csv --against main", "needs a path"),
        ("prod=p.csv untracked.csv --against main:p.csv", "whether 'prod' is a baseline"),
        ("'p*.csv' --against main", "needs a path"),
        ("main=p.csv --against main", "second run named 'main'"),
        ("p.csv --against main --against heads/main", "second run named 'main'"),
        ("p.csv --against main:broken.csv", "main:broken.csv"),
        ("p.csv --against main:two", "main:two holds several runs"),
        ("p.csv --against twin", "more than one commit"),
    ],
)
def test_mistake_never_switches_the_gate_off(branch, report, repository, arguments, reason):
    others = {"broken.csv": "a\n", "two/a.csv": GOOD, "two/b.csv": GOOD, "empty/.gitkeep": ""}
    branch({"p.csv": GOOD, ".gitignore": "ignored.csv", **others}, {"p.csv": BAD})
    git(repository, "branch", "twin", "main")
    git(repository, "tag", "twin")
    loose = dict.fromkeys(["untracked.csv", "ignored.csv", "empty/p.csv"], BAD)
    report(f"{arguments} --fail-on-regression", loose).assert_refused(reason)


def test_outside_a_repository(report, repository, monkeypatch):
    (repository / ".git").rename(repository / "gone")
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(repository.parent))
    report(f"p.csv {GATE}", {"p.csv": BAD}).assert_refused("not a git repository")


def test_shallow_clone_that_lacks_the_commit(branch, report, clone):
    branch({"p.csv": GOOD}, {"p.csv": BAD})
    folder = clone("--depth=1")
    for revision in ("origin/main", "HEAD~1"):
        report(f"p.csv --against {revision}").assert_refused("shallow", "git fetch")
    git(folder, "fetch", "--depth=1", "origin", "main:refs/remotes/origin/main")
    assert report("p.csv --against origin/main --fail-on-regression").code == 1


@pytest.mark.parametrize("lost", ["main:runs/p.csv", "main:runs"])
def test_lost_object_is_no_first_pull_request(branch, report, repository, lost):
    branch({"runs/p.csv": GOOD}, {"runs/p.csv": BAD})
    name = git(repository, "rev-parse", lost)
    (repository / ".git" / "objects" / name[:2] / name[2:]).unlink()
    report(f"runs/p.csv {GATE}").assert_refused("Git")


class TestFirstPullRequest:
    CONFIGURATION = (
        "[tool.classwise]\nbaseline = 'main'\nfail-on-regression = true\ntolerance = 0.01\n"
        "require = ['delta.accuracy>=0', 'recall[fraud]>=0.5']\n"
    )

    @pytest.mark.parametrize(("run", "code"), [(GOOD, 0), (BAD, 1)])
    def test_floors_apply_and_the_rest_is_listed(self, branch, report, run, code):
        branch({"pyproject.toml": self.CONFIGURATION}, {"p.csv": run})
        outcome = report("p.csv --against main")
        assert outcome.code == code
        assert "no-baseline" in outcome.findings
        skipped = [own["rule"] for own in outcome.data["gate"]["skipped"]]
        assert skipped == ["--fail-on-regression", "delta.accuracy>=0"]

    def test_every_format_says_so(self, branch, command, repository):
        branch({}, {"p.csv": BAD})
        outcome = command(f"report p.csv {GATE} -o r.md -o r.html")
        for text in (outcome.out, *((repository / n).read_text() for n in ("r.md", "r.html"))):
            assert "no baseline yet" in text
            assert "was skipped" in text

    @pytest.mark.parametrize("runs", ["p.csv q.csv", "q.csv p.csv"])
    def test_each_of_several_runs_is_held_to_the_floors(self, branch, report, runs):
        branch({}, {"p.csv": GOOD, "q.csv": BAD})
        outcome = report(
            f"{runs} --against main:p.csv --fail-on-regression --require accuracy>=0.9"
        )
        checks = outcome.data["gate"]["checks"]
        assert {own["model"]: own["passed"] for own in checks} == {"p": True, "q": False}

    def test_another_revision_still_gates(self, branch, report):
        branch({}, {"p.csv": GOOD}, {"p.csv": BAD})
        outcome = report(f"p.csv {GATE} --against before=HEAD~1")
        assert (outcome.code, outcome.data["baseline"]) == (1, "before")
        assert "no-baseline" in outcome.findings

    def test_folder_that_was_only_kept(self, branch, report):
        branch({"run/.gitkeep": "", "run/README.md": ""}, {"run/p.csv": BAD})
        assert "no-baseline" in report(f"run {GATE}").findings

    def test_other_files_may_come_and_go(self, branch, report, repository):
        branch({"notes.txt": "a", "p.py": "b"}, {"notes.txt": None, "p.py": None, "p.csv": BAD})
        git(repository, "switch", "main")
        commit(repository, {"later.csv": BAD})
        git(repository, "switch", "change")
        assert "no-baseline" in report(f"p.csv {GATE}").findings

    @pytest.mark.parametrize(
        ("run", "change"),
        [
            ("q.csv", {"q.csv": OTHER}),
            ("q.csv", {"q.csv": OTHER, "archive/p.csv": GOOD}),
            ("q.csv.gz", {"q.csv.gz": gzip.compress(BAD.encode())}),
            ("p.tsv", {"p.tsv": OTHER.replace(",", "\t")}),
            ("q", {"q/part-0.csv": OTHER}),
        ],
    )
    @pytest.mark.parametrize("depth", [[], ["--depth=1", "--no-single-branch"]])
    def test_deleted_data_may_be_the_baseline(self, branch, report, clone, run, change, depth):
        branch({"p.csv": GOOD}, {"p.csv": None} | change)
        clone(*depth)
        outcome = report(f"{run} --against origin/main --fail-on-regression")
        outcome.assert_refused("deletes p.csv", "--against origin/main:PATH")

    def test_run_that_the_base_has_since_removed(self, branch, report, repository):
        branch({"p.csv": GOOD}, {"p.csv": BAD})
        git(repository, "switch", "main")
        commit(repository, {"p.csv": None, "q.csv": with_ids(GOOD)})
        git(repository, "switch", "change")
        report(f"p.csv {GATE}").assert_refused("main has removed p.csv")


@pytest.mark.parametrize(
    ("old", "run", "changes"),
    [
        ("p.csv", "q.csv", [{"p.csv": None, "q.csv": predictions(75)}]),
        ("p.csv", "q.csv", [{"p.csv": None, "q.csv": GOOD}, {"q.csv": OTHER}]),
        ("a/p.csv", "b", [{"a": None, "b/p.csv": predictions(75)}]),
    ],
)
def test_rename_is_followed(branch, report, old, run, changes):
    branch({old: GOOD}, *changes)
    outcome = report(f"{run} {GATE}")
    assert_caught(outcome, f"main:{old}")
    assert "baseline-renamed" in outcome.findings


@pytest.mark.parametrize(("run", "target"), [("latest", "v{}/p.csv"), ("latest/p.csv", "v{}")])
def test_link_is_followed_as_it_was(branch, report, repository, run, target):
    link = repository / "latest"
    link.symlink_to(target.format(1))
    branch({"v1/p.csv": GOOD, "v2/p.csv": BAD})
    link.unlink()
    link.symlink_to(target.format(2))
    commit(repository)
    assert_caught(report(f"{run} {GATE}"), f"main:{run}")


def test_new_link_to_an_old_file(branch, report, repository):
    branch({"p.csv": GOOD})
    (repository / "latest.csv").symlink_to("p.csv")
    commit(repository, {"p.csv": BAD})
    assert_caught(report(f"latest.csv {GATE}"), "main:p.csv")


@pytest.mark.parametrize("target", ["gone.csv", "p.csv", "../elsewhere.csv"])
def test_link_to_nothing_is_no_first_pull_request(branch, report, repository, target):
    (repository / "p.csv").symlink_to(target)
    branch({}, {"p.csv": None}, {"p.csv": BAD})
    report(f"p.csv {GATE}").assert_refused("main:p.csv is a link")


def test_submodule_is_read_at_the_commit_that_the_base_names(
    branch, report, repository, tmp_path_factory
):
    inner = tmp_path_factory.mktemp("inner")
    git(inner, "init", "--initial-branch=main")
    commit(inner, {"p.csv": GOOD})
    git(repository, "submodule", "add", inner.as_uri(), "runs")
    branch({})
    commit(repository / "runs", {"p.csv": BAD, "q.csv": BAD})
    commit(repository)
    assert_caught(report(f"runs/p.csv {GATE}"), "main:runs/p.csv")
    report(f"runs/q.csv {GATE}").assert_refused("submodule that has no q.csv")


class TestLargeFileStorage:
    @pytest.fixture(autouse=True)
    def stored(self, branch, repository):
        require("git-lfs")
        git(repository, "lfs", "install", "--local")
        git(repository, "lfs", "track", "*.csv")
        branch({"p.csv": GOOD}, {"p.csv": BAD})
        assert git(repository, "show", "main:p.csv").startswith("version ")

    def test_pointer_is_resolved(self, report, monkeypatch):
        monkeypatch.setenv("GIT_LFS_SKIP_SMUDGE", "1")
        assert_caught(report(f"p.csv {GATE}"), "main:p.csv")

    def test_even_once_the_file_has_left_the_storage(self, report, repository):
        commit(repository, {".gitattributes": None})
        assert_caught(report(f"p.csv {GATE}"), "main:p.csv")

    def test_file_is_fetched_from_the_remote(self, report, clone):
        folder = clone("--depth=1", "--no-single-branch")
        report("p.csv --against origin/main").assert_refused("Git LFS pointer", "git lfs pull")
        git(folder, "lfs", "install", "--local")
        git(folder, "lfs", "pull")
        assert report("p.csv --against origin/main --fail-on-regression").code == 1

    def test_lost_file_is_an_error(self, report, repository):
        (repository / ".git" / "lfs" / "objects").rename(repository / ".git" / "lost")
        report(f"p.csv {GATE}").assert_refused("main:p.csv", "LFS")


def test_baseline_that_is_the_run_itself_is_pointed_out(report, repository):
    commit(repository, {"p.csv": GOOD})
    assert "compared with itself" in report(f"p.csv {GATE}").findings["stale-baseline"]
    assert "stale-baseline" not in report(f"p.csv {GATE}", {"p.csv": BAD}).findings


def test_branch_behind_its_upstream_is_pointed_out(branch, report, clone):
    branch({"p.csv": BAD}, {"p.csv": GOOD})
    folder = clone()
    git(folder, "reset", "--quiet", "HEAD~1")
    assert "1 commit behind" in report("p.csv --against change").findings["stale-baseline"]


class TestCommittedTruth:
    """The candidate misses 60 frauds, and the pull request relabels them as fine."""

    @staticmethod
    def files(caught, frauds, ids):
        answers = ["fine"] * 100 + ["fraud"] * caught + ["fine"] * (100 - caught)
        truth = ["fine"] * 100 + ["fraud"] * frauds + ["fine"] * (100 - frauds)
        texts = ("\n".join(own) + "\n" for own in (["y_pred", *answers], ["y_true", *truth]))
        return dict(zip(["p.csv", "truth.csv"], map(with_ids if ids else str, texts), strict=True))

    @pytest.mark.parametrize("ids", [True, False])
    def test_relabelled_rows_fail_the_gate(self, branch, report, ids):
        branch(self.files(95, 100, ids), self.files(40, 40, ids))
        [failure] = [
            own
            for own in report(f"p.csv --truth truth.csv {GATE}").data["gate"]["checks"]
            if not own["passed"]
        ]
        assert (failure["rule"], failure["value"]) == ("--test-set-tolerance", 0.3)
        assert report(f"p.csv --truth truth.csv {GATE} --test-set-tolerance 1").code == 0

    def test_a_few_corrections_pass(self, branch, report):
        branch(self.files(95, 100, True), self.files(95, 97, True))
        assert report(f"p.csv --truth truth.csv {GATE}").code == 0

    def test_new_rows_are_not_held_against_the_baseline(self, branch, report):
        old, new = self.files(95, 100, True), self.files(75, 100, True)
        more = "".join(f"new{n},fraud\n" for n in range(50))
        branch(old, {name: text + more for name, text in new.items()})
        report(f"p.csv --truth truth.csv {GATE} --missing wrong").assert_refused("50 rows")
        assert_caught(report(f"p.csv --truth truth.csv {GATE} --missing drop"), "main:p.csv")

    def test_renaming_the_truth_hides_nothing(self, branch, report):
        old, new = self.files(95, 100, True), self.files(40, 40, True)
        renamed = {"truth.csv": None, "labels.csv": old["truth.csv"]}
        branch(old, renamed, {"p.csv": new["p.csv"], "labels.csv": new["truth.csv"]})
        assert report(f"p.csv --truth labels.csv {GATE}").code == 1

    def test_truth_in_the_runs_folder_is_no_run(self, branch, report):
        old, new = self.files(95, 100, True), self.files(40, 100, True)
        branch(*({f"run/{name}": text for name, text in own.items()} for own in (old, new)))
        assert_caught(report(f"run --truth run/truth.csv {GATE}"), "main:run/p.csv")

    def test_truth_that_is_not_committed(self, branch, report):
        old, new = self.files(95, 100, True), self.files(40, 100, True)
        branch({"p.csv": old["p.csv"]})
        assert_caught(report(f"p.csv --truth truth.csv {GATE}", new), "main:p.csv")
