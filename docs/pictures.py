"""Draw the README's pictures again: `make pictures`. It needs Chromium."""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

import classwise

DOCS = Path(__file__).parent

if __name__ == "__main__":
    report = classwise.compare(DOCS.parent / "sample_runs" / "faults", title="Machine faults")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1184, "height": 900}, device_scale_factor=1.5)
        page.set_content(report.to_html(static=True))
        for name, first, last in [
            ("report", "main", "#leaderboard"),
            ("classes", "#classes", "#confusion"),
        ]:
            top, bottom = (page.locator(part).bounding_box() for part in (first, last))
            start = max(top["y"] - 16, 0)
            clip = {
                "x": 0,
                "y": start,
                "width": 1184,
                "height": bottom["y"] + bottom["height"] + 16 - start,
            }
            page.screenshot(path=DOCS / f"{name}.png", clip=clip, full_page=True)
