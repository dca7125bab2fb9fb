"""`classwise comment`, from its command line to a server on loopback."""

import ssl
import subprocess
import sys
from contextlib import closing
from dataclasses import dataclass

import cmarkgfm
import pytest
from publish.fake_service import BOT, HANG, PERSON, TOKEN, FakeGitHub, FakeGitLab, Reply

from classwise.cli.commands import app
from classwise.publish import api, retry
from tools import require

MARKER = "<!-- classwise: -->"
on_github = pytest.mark.parametrize("service", ["github"], indirect=True)
on_gitlab = pytest.mark.parametrize("service", ["gitlab"], indirect=True)


@dataclass
class Outcome:
    status: int
    printed: str


@pytest.fixture(params=["github", "gitlab"])
def service(request, monkeypatch):
    server = request.getfixturevalue(request.param)
    for name, value in server.variables.items():
        monkeypatch.setenv(name, value)
    return server


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The seconds that would have been slept."""
    slept = []
    monkeypatch.setattr(retry, "sleep", slept.append)
    return slept


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(api, "TIMEOUT", 0.5)


@pytest.fixture
def comment(service, tmp_path, monkeypatch, capsys):
    def run(report="report", *options, name="report.md"):
        if report is not None:
            (tmp_path / name).write_bytes(report.encode() if isinstance(report, str) else report)
        monkeypatch.setattr(sys, "argv", ["classwise", "comment", str(tmp_path / name), *options])
        try:
            app()
            status = 0
        except SystemExit as stop:
            status = stop.code or 0
        printed = " ".join("".join(capsys.readouterr()).split())
        assert TOKEN not in printed
        assert "Traceback" not in printed
        return Outcome(status, printed)

    return run


def ours(report):
    return f"{MARKER}\n\n{report}"


def test_first_run_posts_and_the_next_edits(service, comment):
    first, second = comment("first"), comment("second: −2.5 points, 猫\n")
    assert (first.status, second.status) == (0, 0)
    assert first.printed.startswith("Created comment")
    assert second.printed.startswith("Updated comment")
    assert second.printed.endswith("100")
    assert service.bodies == [ours("second: −2.5 points, 猫")]


@pytest.mark.parametrize("position", [0, 99, 100, 249])
def test_comment_is_found_on_any_page(service, comment, position):
    for index in range(250):
        service.add(*((ours("old"), BOT) if index == position else ("chat", PERSON)))
    comment("new")
    assert service.bodies == [ours("new") if index == position else "chat" for index in range(250)]


@pytest.mark.parametrize("account", [BOT, {"id": 3, "type": "User"}], ids=["bot", "personal"])
@pytest.mark.parametrize(
    ("body", "author"),
    [
        (f"> {MARKER}\n> old\n\nWhy?", PERSON),
        (ours("pasted"), PERSON),
        (ours("by a deleted account"), None),
        (f"Another tool, which saw {MARKER}", BOT),
        (None, PERSON),
    ],
)
def test_other_comments_are_left_alone(service, comment, account, body, author):
    service.account = account
    service.add(body, author)
    comment("first")
    service.add(body, author)
    comment("second")
    assert service.bodies == [body, ours("second"), body]


def test_one_comment_remains_where_two_jobs_post_at_once(service, comment):
    service.add(ours("the other job's"), BOT)
    service.fail("GET", Reply(200, []))  # We looked just before it arrived.
    assert comment("ours").printed.endswith("100")
    assert (service.requests.count("POST"), service.bodies) == (1, [ours("ours")])


def test_earlier_twins_are_deleted_and_no_one_elses(service, comment):
    for author in (BOT, PERSON, BOT, {"id": 9, "type": "Bot"}, BOT):
        service.add(ours("old"), author)
    service.fail("DELETE", Reply(404), handled=True)  # Another job was quicker.
    assert comment("new").status == 0
    assert [own["id"] for own in service.comments] == [100, 101, 103]
    assert service.bodies == [ours("new"), ours("old"), ours("old")]


@on_gitlab
@pytest.mark.parametrize("variable", ["CI_SERVER_TLS_CA_FILE", "SSL_CERT_FILE"])
def test_own_authority_is_trusted_once_named(comment, pauses, tmp_path, monkeypatch, variable):
    certificate, key = tmp_path / "authority.pem", tmp_path / "key.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    files = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key]
    subprocess.run([require("openssl"), *request.split(), *files], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with closing(FakeGitLab(tls)) as server:
        monkeypatch.setenv("CI_API_V4_URL", server.api)
        assert "is not trusted" in comment().printed
        assert (pauses, server.requests) == ([], [])
        monkeypatch.setenv(variable, str(certificate))
        assert (comment().status, server.bodies) == (0, [ours("report")])


def test_unreadable_authority_is_named(comment, monkeypatch):
    monkeypatch.setenv("CI_SERVER_TLS_CA_FILE", "absent.pem")
    assert "cannot read certificates from absent.pem" in comment().printed


def test_each_key_has_its_own_comment(service, comment):
    for version in ("old", "new"):
        for key in ("eu-west", "eu", ""):
            comment(f"{version} {key}.", "--key", key)
    assert [body.splitlines()[-1] for body in service.bodies] == [
        "new eu-west.",
        "new eu.",
        "new .",
    ]


def test_key_and_link_cannot_break_out(service, comment):
    url = "https://example.test/a (1).html?x=1&y=%20\n/close @octocat"
    comment("report", "--key", "--> @octocat\n/close", "--report-url", url)
    assert cmarkgfm.github_flavored_markdown_to_html(service.bodies[0]).splitlines() == [
        "<!-- raw HTML omitted -->",
        "<p>report</p>",
        '<p><a href="https://example.test/a%20%281%29.html?x=1&amp;y=%20%0A/close%20@octocat">'
        "Full report</a></p>",
    ]


@on_github
def test_longest_comment_is_posted_and_a_longer_one_refused(service, comment):
    room = 65_536 - len(ours(""))
    assert comment("é" * room).status == 0
    refused = comment("x" * (room + 1))
    assert refused.status == 2
    assert "65,537 characters" in refused.printed
    assert service.bodies == [ours("é" * room)]


@on_gitlab
def test_options_name_another_merge_request(service, comment):
    service.listing = "/projects/acme%2Fvision%2Fmodels/merge_requests/9/notes"
    comment("report", "--repo", "acme/vision/models", "--pr", "9")
    assert service.bodies == [ours("report")]


@pytest.mark.parametrize(
    ("report", "name", "options", "expected"),
    [
        (None, "absent.md", [], "cannot read"),
        (" \n", "report.md", [], "is empty"),
        (b"\xff\xfe", "report.md", [], "not UTF-8"),
        ("<html>", "report.html", [], "not a Markdown report"),
        ("report", "report.md", ["--report-url", "javascript:x"], "not a web address"),
        ("report", "report.md", ["--pr", "0"], "Invalid value"),
    ],
)
def test_bad_input_sends_nothing(service, comment, report, name, options, expected):
    outcome = comment(report, *options, name=name)
    assert (outcome.status, service.requests) == (2, [])
    assert expected in outcome.printed


def test_wrong_token_names_its_variable(service, comment, monkeypatch):
    monkeypatch.setenv(service.token_variable, f"{TOKEN}-expired")
    outcome = comment()
    assert (outcome.status, service.requests) == (2, ["GET"])
    assert "401" in outcome.printed
    assert service.token_variable in outcome.printed


def test_read_only_token_names_the_permission(service, comment):
    service.read_only = True
    outcome = comment()
    assert (outcome.status, service.requests) == (2, ["GET", "POST"])
    assert service.permission in outcome.printed


def test_unknown_pull_request_names_the_options(service, comment):
    outcome = comment("report", "--pr", "8")
    assert (outcome.status, service.requests) == (2, ["GET"])
    assert "404" in outcome.printed
    assert "--repo, --pr" in outcome.printed


@pytest.mark.parametrize("token", [f"{TOKEN}\nsecond-line", f"Bearer {TOKEN}", f"{TOKEN}é"])
def test_malformed_token_is_neither_sent_nor_printed(service, comment, monkeypatch, token):
    monkeypatch.setenv(service.token_variable, token)
    outcome = comment()
    assert (outcome.status, service.requests) == (2, [])
    assert "the token alone" in outcome.printed


def test_newline_after_the_token_is_ignored(service, comment, monkeypatch):
    monkeypatch.setenv(service.token_variable, f"{TOKEN}\n")
    assert comment().status == 0


def test_servers_words_lose_the_token_and_control_characters(service, comment):
    service.fail("POST", Reply(422, {"message": f"no {TOKEN}\x1b[2J here"}))
    assert "no *** [2J here" in comment().printed


@pytest.mark.parametrize(
    ("reply", "pause"),
    [
        (Reply(429, headers={"Retry-After": "7"}), 7),
        (Reply(403, headers={"Retry-After": "7"}), 7),
        (Reply(403, headers={"x-ratelimit-remaining": "0", "x-ratelimit-reset": "1030"}), 31),
        (Reply(403, {"message": "You have exceeded a secondary rate limit."}), 60),
        (Reply(429, b"Retry later", {"Retry-After": "soon"}), 60),
        (Reply(503, headers={"Retry-After": "7"}), 7),
        (Reply(502, b"<html>Bad gateway</html>"), 2),
    ],
)
def test_refused_post_is_retried_after_a_pause(service, comment, pauses, monkeypatch, reply, pause):
    monkeypatch.setattr(retry, "time", lambda: 1000)
    service.fail("POST", reply)
    assert comment().status == 0
    assert (pauses, service.bodies) == ([pause], [ours("report")])


def test_long_rate_limit_is_not_waited_for(service, comment, pauses):
    service.fail("GET", Reply(429, headers={"Retry-After": "1800"}))
    outcome = comment()
    assert (outcome.status, pauses) == (2, [])
    assert "in 30 minutes" in outcome.printed


def test_retries_are_bounded(service, comment, pauses):
    service.fail("GET", Reply(500), times=10)
    assert comment().status == 2
    assert (pauses, service.requests) == ([2, 4, 8], ["GET"] * 4)


@pytest.mark.parametrize("reply", [Reply(502), Reply(504), HANG], ids=["502", "504", "hang"])
def test_post_that_was_stored_is_not_repeated(service, comment, impatient, reply):
    service.fail("POST", reply, handled=True)
    outcome = comment()
    assert outcome.printed.startswith("Created comment")
    assert (service.requests.count("POST"), service.bodies) == (1, [ours("report")])


@pytest.mark.parametrize("reply", [Reply(504), HANG], ids=["504", "hang"])
def test_post_that_may_yet_be_stored_is_not_repeated(service, comment, impatient, reply):
    service.fail("POST", reply)
    assert comment().status == 2
    assert service.requests == ["GET", "POST", "GET", "GET", "GET"]


def test_failed_edit_is_retried(service, comment):
    service.add(ours("old"), BOT)
    service.fail(service.edit_method, Reply(502))
    assert comment("new").printed.startswith("Updated comment")
    assert service.bodies == [ours("new")]


def test_hanging_server_is_given_up_on(service, comment, impatient):
    service.fail("GET", HANG, times=10)
    outcome = comment()
    assert outcome.status == 2
    assert "did not answer: timed out" in outcome.printed


def test_stopped_server_is_named(service, comment):
    service.close()
    outcome = comment()
    assert outcome.status == 2
    assert f"cannot reach {service.origin}" in outcome.printed


@pytest.mark.parametrize("body", [b"<html>Sign in</html>", {"id": 1}, ["text"], [{}]])
def test_server_that_is_not_the_api_gets_no_post(service, comment, body):
    service.fail("GET", Reply(200, body))
    assert "does not answer as" in comment().printed
    assert service.requests == ["GET"]


@pytest.mark.parametrize(
    ("method", "status", "header", "value"),
    [
        ("GET", 301, "Location", "{}"),
        ("POST", 307, "Location", "{}"),
        ("GET", 200, "Link", '<{}>; rel="next"'),
    ],
)
def test_token_never_goes_to_another_host(service, comment, method, status, header, value):
    with closing(FakeGitHub()) as other:
        service.fail(method, Reply(status, [], {header: value.format(other.api + other.listing)}))
        outcome = comment()
    assert (outcome.status, other.requests, service.bodies) == (2, [], [])
    assert f"pointed to {other.origin}" in outcome.printed


@on_github
def test_renamed_repository_is_followed(service, comment):
    moved = {"Location": service.api + service.listing}
    service.fail("GET", Reply(301, headers=moved))
    service.fail("POST", Reply(307, headers=moved))
    comment("report", "--repo", "acme/old-name")
    assert service.bodies == [ours("report")]


def test_redirect_that_drops_the_write_is_no_success(service, comment):
    service.account = PERSON
    service.fail("POST", Reply(302, headers={"Location": f"{service.api}/user"}))
    assert (comment().status, service.bodies) == (2, [])


def test_pages_that_run_in_a_circle_end(service, comment, monkeypatch):
    monkeypatch.setattr(api, "MOST_PAGES", 3)
    again = {"Link": f'<{service.api}{service.listing}>; rel="next"'}
    service.fail("GET", Reply(200, [], again), times=10)
    assert (comment().status, service.requests) == (2, ["GET"] * 3)
