"""Lists how GitHub and GitLab differ, so that the rest can treat them alike."""

from msgspec import Struct


class Service(Struct, frozen=True, kw_only=True):
    """A service is a host of pull requests, described by its CI variables and its API."""

    name: str

    # These name environment variables. Of several, the first one that is set wins.
    api_variable: str
    default_api: str
    token_variables: tuple[str, ...]
    repository_variables: tuple[str, ...]

    # These describe the API.
    token_header: str
    token_prefix: str
    comments_path: str
    comment_path: str
    edit_method: str
    author_field: str
    longest_comment: int

    permission_hint: str


GITHUB = Service(
    name="GitHub",
    api_variable="GITHUB_API_URL",
    default_api="https://api.github.com",
    token_variables=("GITHUB_TOKEN", "GH_TOKEN"),
    repository_variables=("GITHUB_REPOSITORY",),
    token_header="Authorization",
    token_prefix="Bearer ",
    comments_path="repos/{repository}/issues/{number}/comments",
    comment_path="repos/{repository}/issues/comments/{id}",
    edit_method="PATCH",
    author_field="user",
    longest_comment=65_536,
    permission_hint=(
        "the token needs the permission `pull-requests: write`; "
        "pull requests from forks get a read-only token"
    ),
)

GITLAB = Service(
    name="GitLab",
    api_variable="CI_API_V4_URL",
    default_api="https://gitlab.com/api/v4",
    token_variables=("GITLAB_TOKEN",),
    # A fork's pipeline runs in the fork, while its merge request belongs to the target project.
    repository_variables=("CI_MERGE_REQUEST_PROJECT_ID", "CI_PROJECT_ID", "CI_PROJECT_PATH"),
    token_header="PRIVATE-TOKEN",
    token_prefix="",
    comments_path="projects/{repository}/merge_requests/{number}/notes",
    comment_path="projects/{repository}/merge_requests/{number}/notes/{id}",
    edit_method="PUT",
    author_field="author",
    longest_comment=1_000_000,
    permission_hint=(
        "use a project's, a service account's or a personal access token "
        "with the `api` scope and at least the Reporter role; "
        "CI_JOB_TOKEN cannot post comments"
    ),
)

SERVICES = {"github": GITHUB, "gitlab": GITLAB}
