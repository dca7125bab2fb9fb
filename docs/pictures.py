"""Draw the README's pictures again: `make pictures`. It needs Chromium."""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

import classwise

DOCS = Path(__file__).parent

SAMPLES = DOCS.parent / "sample_runs"
WIDTH = 1184


def photograph(page, name, first, last):
    """Save the page from the top of one element to the bottom of another."""
    page.evaluate("scrollTo(0, 0)")
    top, bottom = (page.locator(part).bounding_box() for part in (first, last))
    start = max(top["y"] - 16, 0)
    clip = {
        "x": 0,
        "y": start,
        "width": WIDTH,
        "height": bottom["y"] + bottom["height"] + 16 - start,
    }
    page.screenshot(path=DOCS / f"{name}.png", clip=clip, full_page=True)


if __name__ == "__main__":
    faults = classwise.compare(SAMPLES / "faults", title="Machine faults")
    pair = [SAMPLES / "messages" / f"{name}.csv" for name in ("main", "retrained")]
    messages = classwise.compare(pair, show="text")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        settings = {"viewport": {"width": WIDTH, "height": 2400}, "device_scale_factor": 1.5}
        page = browser.new_page(**settings)
        page.set_content(faults.to_html())
        photograph(page, "report", ".masthead", "#leaderboard")
        photograph(page, "classes", "#classes", "#confusion")

        page = browser.new_page(**settings)
        page.set_content(messages.to_html())
        page.locator("#changes .pairs a").first.click()
        page.wait_for_selector("[data-chosen]")
        photograph(page, "rows", "#confusion", "#rows")
