"""This package puts a Markdown report into one comment on a pull request or merge request."""

from classwise.publish.comment import Published, publish
from classwise.publish.thread import Thread, find_thread

__all__ = ["Published", "Thread", "find_thread", "publish"]
