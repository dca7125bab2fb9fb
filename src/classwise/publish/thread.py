"""Finds the pull request and the token, in the options or else in CI variables."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

import httpx

from classwise.errors import InputError
from classwise.publish.services import GITHUB, GITLAB, SERVICES, Service

Environment = Mapping[str, str]
AUTHORITY = "CI_SERVER_TLS_CA_FILE"  # GitLab's runner sets this.


@dataclass(frozen=True, kw_only=True)
class Thread:
    """A thread is the comments of one pull request, with the address and token that reach them.

    Attributes:
        repository: It is written as in the API's paths.
        authority: This file, if one is named, has further certificates to trust.
    """

    service: Service
    api: httpx.URL
    repository: str
    number: int
    token: str = field(repr=False)
    authority: str = ""

    @property
    def comments_path(self) -> str:
        """Return the API's path for listing and posting comments."""
        return self.service.comments_path.format(repository=self.repository, number=self.number)

    def comment_path(self, comment_id: int) -> str:
        """Return the API's path for editing one comment."""
        return self.service.comment_path.format(
            repository=self.repository, number=self.number, id=comment_id
        )


def find_thread(
    environment: Environment,
    *,
    service: str | None = None,
    repository: str | None = None,
    number: int | None = None,
) -> Thread:
    """Find the thread to comment in, taking from `environment` what the caller did not name."""
    chosen = SERVICES[service] if service else _service(environment)
    return Thread(
        service=chosen,
        token=_token(chosen, environment),
        api=_api(chosen, environment),
        repository=_repository(chosen, environment, repository),
        number=number or _number(chosen, environment),
        authority=environment.get(AUTHORITY, ""),
    )


def _first(environment: Environment, names: tuple[str, ...]) -> str:
    # A secret pasted into a CI system often ends in a newline.
    return next(filter(None, (environment.get(name, "").strip() for name in names)), "")


def _service(environment: Environment) -> Service:
    # Each CI system sets its own API's address, but a job may hold tokens for both.
    services = SERVICES.values()
    found = [service for service in services if environment.get(service.api_variable)] or [
        service for service in services if _first(environment, service.token_variables)
    ]
    if not found:
        raise InputError("there is no token to comment with", "set GITHUB_TOKEN or GITLAB_TOKEN")
    if len(found) > 1:
        raise InputError(
            "the environment has variables for both GitHub and GitLab",
            "choose with --service github or --service gitlab",
        )
    return found[0]


def _token(service: Service, environment: Environment) -> str:
    token = _first(environment, service.token_variables)
    names = " or ".join(service.token_variables)
    if not token:
        raise InputError(
            f"there is no {service.name} token in {names}", hint=service.permission_hint
        )
    # httpx would refuse such a header too, but its error quotes the value.
    if not re.fullmatch(r"[!-~]+", token):
        raise InputError(
            f"the token in {names} holds a space, a line break or a character outside ASCII",
            "set the variable to the token alone",
        )
    return token


def _api(service: Service, environment: Environment) -> httpx.URL:
    with suppress(httpx.InvalidURL):
        api = httpx.URL(_first(environment, (service.api_variable,)) or service.default_api)
        if api.scheme in ("http", "https") and api.host:
            return api
    raise InputError(
        f"{service.api_variable} is not a web address", f"it looks like {service.default_api}"
    )


def _repository(service: Service, environment: Environment, named: str | None) -> str:
    repository = named or _first(environment, service.repository_variables)
    if not repository:
        raise InputError("cannot tell which repository to comment in", "pass --repo OWNER/NAME")
    if service is GITLAB:
        # A project is its number or its whole path, subgroups included, in one path segment.
        return quote(repository, safe="")
    if not re.fullmatch(r"[\w-]+/[\w.-]+", repository):
        raise InputError(f"{repository!r} is not a GitHub repository", "pass --repo OWNER/NAME")
    return repository


def _number(service: Service, environment: Environment) -> int:
    if service is GITHUB:
        number = _number_in_github_event(environment)
    else:
        number = environment.get("CI_MERGE_REQUEST_IID", "")
    if not number.isdecimal():
        raise InputError(
            "cannot tell which pull request to comment on",
            "pass --pr NUMBER, or run in a job that a pull request or merge request started",
        )
    return int(number)


def _number_in_github_event(environment: Environment) -> str:
    # The event comes first, because under `pull_request_target` the ref is a branch's.
    with suppress(KeyError, TypeError, OSError, ValueError):
        event = json.loads(Path(environment["GITHUB_EVENT_PATH"]).read_bytes())
        return str(event["pull_request"]["number"])
    match = re.match(r"refs/pull/(\d+)/", environment.get("GITHUB_REF", ""))
    return match[1] if match else ""
