"""What is read from the environment. Nothing here sends a request."""

import json

import pytest

from classwise.errors import InputError
from classwise.publish import find_thread

GITHUB = {"GITHUB_TOKEN": "one", "GITHUB_REPOSITORY": "a/b", "GITHUB_REF": "refs/pull/7/merge"}
GITLAB = {"GITLAB_TOKEN": "two", "CI_PROJECT_ID": "42", "CI_MERGE_REQUEST_IID": "9"}


@pytest.mark.parametrize(
    ("environment", "service", "api", "token"),
    [
        (GITHUB, None, "https://api.github.com", "one"),
        (GITHUB | {"GITHUB_TOKEN": "", "GH_TOKEN": "gh"}, None, "https://api.github.com", "gh"),
        (GITLAB, None, "https://gitlab.com/api/v4", "two"),
        (GITHUB | GITLAB, "gitlab", "https://gitlab.com/api/v4", "two"),
        (GITHUB | GITLAB | {"CI_API_V4_URL": "https://a.test"}, None, "https://a.test", "two"),
        (GITHUB | GITLAB | {"GITHUB_API_URL": "https://b.test"}, None, "https://b.test", "one"),
    ],
)
def test_each_token_goes_to_its_own_service(environment, service, api, token):
    thread = find_thread(environment, service=service)
    assert (thread.api, thread.token) == (api, token)


def test_event_gives_the_number_where_the_ref_is_a_branch(tmp_path):
    event = tmp_path / "event.json"
    event.write_text(json.dumps({"pull_request": {"number": 12}}))
    thread = find_thread(GITHUB | {"GITHUB_REF": "refs/heads/x", "GITHUB_EVENT_PATH": str(event)})
    assert thread.comments_path == "repos/a/b/issues/12/comments"


def test_forks_pipeline_comments_in_the_target_project():
    thread = find_thread(GITLAB | {"CI_MERGE_REQUEST_PROJECT_ID": "5"})
    assert thread.comments_path == "projects/5/merge_requests/9/notes"


def test_token_is_not_in_the_repr():
    assert "secret" not in repr(find_thread(GITHUB | {"GITHUB_TOKEN": "secret"}))


@pytest.mark.parametrize(
    ("environment", "expected"),
    [
        ({}, "set GITHUB_TOKEN or GITLAB_TOKEN"),
        (GITHUB | GITLAB, "--service"),
        ({"CI_API_V4_URL": "https://a.test", "CI_JOB_TOKEN": "job"}, "CI_JOB_TOKEN cannot"),
        (GITHUB | {"GITHUB_API_URL": "a.test/api/v3"}, "GITHUB_API_URL is not a web address"),
        (GITHUB | {"GITHUB_API_URL": "https://a.test:x"}, "GITHUB_API_URL is not a web address"),
        (GITHUB | {"GITHUB_REPOSITORY": ""}, "cannot tell which repository"),
        (GITHUB | {"GITHUB_REPOSITORY": "a/b/../c"}, "not a GitHub repository"),
        (GITHUB | {"GITHUB_REF": "refs/heads/main"}, "--pr"),
        (GITLAB | {"CI_MERGE_REQUEST_IID": ""}, "--pr"),
    ],
)
def test_incomplete_environment_says_what_to_add(environment, expected):
    with pytest.raises(InputError, match=expected):
        find_thread(environment)
