"""A server on loopback that keeps one pull request's comments, as GitHub or GitLab documents it."""

import itertools
import json
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

TOKEN = "secret-4f9a1c"
PERSON = {"id": 1, "type": "User"}
BOT = {"id": 2, "type": "Bot"}


@dataclass
class Reply:
    status: int
    body: object = field(default_factory=dict)  # bytes go out as they are, the rest as JSON
    headers: dict = field(default_factory=dict)


HANG = Reply(0)


@dataclass
class Fault:
    method: str
    reply: Reply
    handled: bool


class FakeService:
    def __init__(self, tls=None):
        self.comments = []
        self.requests = []  # the method of each
        self.account = BOT  # whose token it is
        self.read_only = False
        self._faults = []
        self._ids = itertools.count(100)
        self._closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.service = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.origin = f"http{'s' if tls else ''}://127.0.0.1:{self._server.server_port}"
        self.api = self.origin + self.prefix
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()

    def close(self):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    @property
    def bodies(self):
        return [comment["body"] for comment in self.comments]

    def add(self, body, author):
        comment = {"id": next(self._ids), "body": body, self.author_field: author}
        self.comments.append(comment)
        return comment

    def fail(self, method, reply, *, times=1, handled=False):
        """Answer the next requests with `reply`; if `handled`, after doing what they ask."""
        self._faults += [Fault(method, reply, handled)] * times

    def answer(self, method, target, headers, payload):
        self.requests.append(method)
        fault = next((fault for fault in self._faults if fault.method == method), None)
        if fault is None:
            return self._handle(method, target, headers, payload)
        self._faults.remove(fault)
        if fault.handled:
            self._handle(method, target, headers, payload)
        if fault.reply is HANG:
            self._closing.wait()
        return fault.reply

    def _handle(self, method, target, headers, payload):
        url = urlsplit(target)
        name, value = self.credentials
        if headers.get(name) != value:
            return Reply(401, {"message": "Bad credentials"})
        if method != "GET" and self.read_only:
            return self.forbidden
        if (method, url.path) == ("GET", f"{self.prefix}/user"):
            return self.user()
        if (method, url.path) == ("GET", self.prefix + self.listing):
            return self._page(dict(parse_qsl(url.query)))
        if (method, url.path) == ("POST", self.prefix + self.listing):
            return Reply(201, self.add(payload["body"], self.account))
        edited = re.fullmatch(rf"{self.prefix}{self.editing}/(\d+)", url.path)
        for comment in self.comments:
            if method == self.edit_method and edited and comment["id"] == int(edited[1]):
                comment["body"] = payload["body"]
                return Reply(200, comment)
            if method == "DELETE" and edited and comment["id"] == int(edited[1]):
                self.comments.remove(comment)
                return Reply(204, b"")
        return Reply(404, {"message": "Not Found"})

    def _page(self, query):
        size, page = min(int(query.get("per_page", 20)), 100), int(query.get("page", 1))
        comments = self.comments[::-1] if self.newest_first else self.comments
        links = {"first": 1} | ({"next": page + 1} if page * size < len(comments) else {})
        header = ", ".join(
            f'<{self.api}{self.listing}?per_page={size}&page={number}>; rel="{relation}"'
            for relation, number in links.items()
        )
        return Reply(200, comments[(page - 1) * size : page * size], {"Link": header})


class FakeGitHub(FakeService):
    prefix = "/api/v3"  # as on GitHub Enterprise Server
    listing = "/repos/acme/models/issues/7/comments"
    editing = "/repos/acme/models/issues/comments"
    edit_method = "PATCH"
    author_field = "user"
    newest_first = False
    credentials = ("Authorization", f"Bearer {TOKEN}")
    token_variable = "GITHUB_TOKEN"
    permission = "pull-requests: write"
    forbidden = Reply(
        403,
        {"message": "Resource not accessible by integration"},
        {"x-ratelimit-remaining": "999", "x-ratelimit-reset": "4102444800"},
    )

    @property
    def variables(self):
        return {
            "GITHUB_API_URL": self.api,
            "GITHUB_TOKEN": TOKEN,
            "GITHUB_REPOSITORY": "acme/models",
            "GITHUB_REF": "refs/pull/7/merge",
        }

    def add(self, body, author):
        comment = super().add(body, author)
        comment["html_url"] = f"{self.origin}/acme/models/pull/7#issuecomment-{comment['id']}"
        return comment

    def user(self):
        return self.forbidden if self.account is BOT else Reply(200, self.account)


class FakeGitLab(FakeService):
    prefix = "/api/v4"
    listing = editing = "/projects/42/merge_requests/7/notes"
    edit_method = "PUT"
    author_field = "author"
    newest_first = True
    credentials = ("PRIVATE-TOKEN", TOKEN)
    token_variable = "GITLAB_TOKEN"
    permission = "`api` scope"
    forbidden = Reply(403, {"error": "insufficient_scope"})

    @property
    def variables(self):
        return {
            "CI_API_V4_URL": self.api,
            "GITLAB_TOKEN": TOKEN,
            "CI_MERGE_REQUEST_PROJECT_ID": "42",
            "CI_MERGE_REQUEST_IID": "7",
        }

    def user(self):
        return Reply(200, self.account)


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        payload = json.loads(sent) if sent else None
        reply = self.server.service.answer(self.command, self.path, self.headers, payload)
        if reply is HANG:
            return
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        with suppress(ConnectionError):  # the client may have given up
            self.send_response(reply.status)
            for name, value in {"Content-Length": len(body), **reply.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = respond  # noqa: N815 (http.server's names)

    def log_message(self, *_):
        pass
