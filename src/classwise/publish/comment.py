"""Edits our comment if there is one, and posts it if there is none. One comment remains."""

from contextlib import closing

from msgspec import Struct

from classwise.errors import InputError
from classwise.publish.api import Api, ForbiddenError, Record
from classwise.publish.body import compose, marker
from classwise.publish.retry import UnansweredError, retrying
from classwise.publish.services import GITHUB
from classwise.publish.thread import Thread


class Published(Struct, frozen=True, kw_only=True):
    """This result says whether the comment was created or updated, and where it is.

    Attributes:
        location: This is the comment's address, or its number if the service gives none.
    """

    created: bool
    location: str


def publish(
    report: str, thread: Thread, *, key: str = "", report_url: str | None = None
) -> Published:
    """Make `report` the text of the one comment that `key` has in `thread`."""
    body = compose(report, key, report_url)
    if len(body) > thread.service.longest_comment:
        raise InputError(
            f"the comment would have {len(body):,} characters, "
            f"and {thread.service.name} takes {thread.service.longest_comment:,}",
            "shorten what was added to the Markdown that classwise report wrote",
        )
    with closing(Api(thread)) as api:
        # A failed post may have been stored all the same, so every retry starts by looking.
        return retrying(_Comment(api, thread, marker(key), body).write)


class _Comment(Struct):
    """This is the comment to be written, which remembers what earlier attempts did."""

    api: Api
    thread: Thread
    marker: str
    body: str
    posted: bool = False
    unanswered_post: UnansweredError | None = None

    def write(self) -> Published:
        """Make one attempt to leave just one comment, which has our text."""
        ours, written = self._find(), None
        if not ours:
            written = self._post()
            ours = self._find() or [written]  # Another job may have posted at the same moment.
        # Every job keeps the oldest, so no two can delete each other's.
        kept, *twins = ours
        if written is None or written["id"] != kept["id"]:
            path = self.thread.comment_path(kept["id"])
            written = self.api.record(self.thread.service.edit_method, path, {"body": self.body})
        for twin in twins:
            if self._author(twin).get("id") == self._author(kept).get("id"):
                self.api.delete(self.thread.comment_path(twin["id"]))
        return Published(
            created=self.posted, location=self.api.printable(written.get("html_url", written["id"]))
        )

    def _post(self) -> Record:
        if self.unanswered_post:
            # It may yet be stored, and then a second one would be a duplicate.
            raise self.unanswered_post
        self.posted = True
        try:
            return self.api.record("POST", self.thread.comments_path, {"body": self.body})
        except UnansweredError as error:
            self.unanswered_post = error
            raise

    def _find(self) -> list[Record]:
        """List our comments, oldest first."""
        comments = self.api.records(self.thread.comments_path)
        marked = (own for own in comments if (own.get("body") or "").startswith(self.marker))
        # A comment that arrives between two pages can make another show on both.
        by_id = {comment["id"]: comment for comment in marked if self._is_ours(comment)}
        return [by_id[number] for number in sorted(by_id)]

    def _author(self, comment: Record) -> Record:
        return comment.get(self.thread.service.author_field) or {}

    def _is_ours(self, comment: Record) -> bool:
        """Tell whether we wrote a comment.

        Anyone can copy the marker, and a token that may comment may often edit theirs too.
        """
        author = self._author(comment)
        try:
            return bool(author.get("id") == self.api.record("GET", "user")["id"])
        except ForbiddenError:
            if self.thread.service is not GITHUB:
                raise
            # The token of a workflow or an app may not ask who it is. It posts as a bot.
            return author.get("type") == "Bot"
