"""Sends requests to the service, and turns every failure into one of our errors."""

import ssl
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import httpx

from classwise.errors import ClasswiseError
from classwise.publish.retry import TemporaryError, UnansweredError, requested_pause
from classwise.publish.thread import AUTHORITY, Thread

TIMEOUT = 20.0  # Connecting may take this many seconds, as may each read and write.
MOST_PAGES = 200  # This ends a listing whose links run in a circle.

Record = dict[str, Any]


class ForbiddenError(ClasswiseError):
    """This error means that the token is valid, but may not do what was asked."""


class NotFoundError(ClasswiseError):
    """This error means that something is not there, or that the token may not see it."""


class Api:
    """An `Api` is a connection to GitHub or GitLab that gives the token to no other host."""

    def __init__(self, thread: Thread) -> None:
        self._thread = thread
        self._service = service = thread.service
        self._client = httpx.Client(
            base_url=thread.api,
            headers={
                service.token_header: service.token_prefix + thread.token,
                "Accept": "application/json",
                "User-Agent": "classwise",
            },
            timeout=TIMEOUT,
            verify=_trusted_authorities(thread.authority),
            follow_redirects=True,  # A renamed repository answers with one.
            event_hooks={"request": [self._refuse_other_hosts]},
        )

    def close(self) -> None:
        """Close the connection."""
        self._client.close()

    def record(self, method: str, path: str, json: Record | None = None) -> Record:
        """Send a request whose answer is one thing: a user or a comment."""
        return self._checked(_parsed(self._send(method, path, json)))

    def delete(self, path: str) -> None:
        """Delete something, unless another job has just done so."""
        with suppress(NotFoundError):
            self._send("DELETE", path)

    def records(self, path: str) -> Iterator[Record]:
        """Yield every record of a listing, which is fetched a page at a time."""
        url = f"{path}?per_page=100"
        for _ in range(MOST_PAGES):
            response = self._send("GET", url)
            page = _parsed(response)
            if not isinstance(page, list):
                raise self._not_the_api()
            yield from map(self._checked, page)
            if "next" not in response.links:
                return
            url = str(response.url.join(response.links["next"]["url"]))
        raise ClasswiseError(f"{self._service.name} lists over {MOST_PAGES} pages of comments")

    def printable(self, text: object) -> str:
        """Return a server's words as one short line, without the token or control characters."""
        redacted = str(text).replace(self._thread.token, "***")
        return "".join(letter if letter.isprintable() else " " for letter in redacted)[:300]

    def _refuse_other_hosts(self, request: httpx.Request) -> None:
        # This hook also sees redirects, on which httpx would pass GitLab's header to anyone.
        if _origin(request.url) != _origin(self._thread.api):
            raise ClasswiseError(
                f"{self._service.name} pointed to {self.printable(_origin(request.url))}, "
                f"but the token is only for {_origin(self._thread.api)}",
                f"if the service has moved, set {self._service.api_variable} to its new address",
            )

    def _send(self, method: str, url: str, json: Record | None = None) -> httpx.Response:
        origin = _origin(self._thread.api)
        try:
            response = self._client.request(method, url, json=json)
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):  # No retry would change that.
                raise ClasswiseError(
                    f"the certificate of {origin} is not trusted: {self.printable(error)}",
                    "add its authority to the system's store, or name its file in SSL_CERT_FILE",
                ) from None
            raise TemporaryError(f"cannot reach {origin}: {self.printable(error)}") from None
        except httpx.TransportError as error:
            raise UnansweredError(f"{origin} did not answer: {self.printable(error)}") from None
        except httpx.RequestError:
            raise self._not_the_api() from None
        if not response.is_success:
            raise self._refusal(response)
        # Some redirects turn a write into a read, whose success means nothing.
        if response.request.method != method:
            raise self._not_the_api()
        return response

    def _refusal(self, response: httpx.Response) -> ClasswiseError:
        service, status, answer = self._service, response.status_code, _parsed(response)
        reason = answer.get("message") or answer.get("error") if isinstance(answer, dict) else None
        message = (
            f"{service.name} answered {status} to {response.request.method} "
            f"{self.printable(response.url.path)}: "
            f"{self.printable(reason or response.reason_phrase)}"
        )
        pause = requested_pause(response)
        match status:
            case 403 | 429 if pause is not None:
                return TemporaryError(message, pause)
            case 504:
                return UnansweredError(message)
            case _ if response.is_server_error:
                return TemporaryError(message, pause or 0)
            case 401:
                names = " or ".join(service.token_variables)
                return ClasswiseError(
                    message, f"the token in {names} is wrong or expired; {service.permission_hint}"
                )
            case 403:
                return ForbiddenError(message, service.permission_hint)
            case 404:
                return NotFoundError(
                    message,
                    f"check --repo, --pr and {service.api_variable}; "
                    "a private repository also looks absent to a token that may not read it",
                )
        return ClasswiseError(message)

    def _checked(self, record: object) -> Record:
        if isinstance(record, dict) and isinstance(record.get("id"), int):
            return record
        raise self._not_the_api()

    def _not_the_api(self) -> ClasswiseError:
        return ClasswiseError(
            f"{_origin(self._thread.api)} does not answer as {self._service.name}'s API does",
            f"check {self._service.api_variable}",
        )


def _trusted_authorities(file: str) -> ssl.SSLContext:
    """Trust a company's own authority too, which httpx's bundle of public ones cannot hold."""
    context = httpx.create_ssl_context()
    context.load_default_certs()
    if file:
        try:
            context.load_verify_locations(file)
        except OSError as error:
            raise ClasswiseError(
                f"cannot read certificates from {file}: {error.strerror}", f"check {AUTHORITY}"
            ) from None
    return context


def _origin(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


def _parsed(response: httpx.Response) -> object:
    with suppress(ValueError):
        return response.json()
    return None
