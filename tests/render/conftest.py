from functools import lru_cache

import pytest


@lru_cache(8)  # Several tests open the same large reports.
def written(report):
    return report.to_html()


@pytest.fixture
def visit(browser, tmp_path):
    """Open a report. Any error, dialog or request for something else fails the test."""
    faults, contexts = [], []

    def open_report(report, width=1280, fragment="", **settings):
        path = tmp_path / f"report{len(contexts)}.html"
        path.write_text(written(report), "utf-8")
        contexts.append(browser.new_context(viewport={"width": width, "height": 800}, **settings))
        page = contexts[-1].new_page()
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        allowed = (path.as_uri(), "data:image/")
        page.on("request", lambda own: own.url.startswith(allowed) or faults.append(own.url))
        page.goto(path.as_uri() + fragment)
        return page

    yield open_report
    for context in contexts:
        context.close()
    assert not faults
