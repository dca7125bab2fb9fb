"""From a cell, a class, a slice or a finding to its rows, in a real browser."""

import re
import subprocess

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

import classwise
from samples import AWKWARD, simulate
from tools import require

FRAME = simulate(3, 600).assign(
    id=[f"t{number}" for number in range(600)],
    text=[f"{AWKWARD[number % 5]} no. {number}" for number in range(600)],
    site=np.array(["north", "south", "<s>"])[np.arange(600) % 3],
)
FRAME.loc[FRAME["site"] == "south", "new"] = "c0"
OLD, NEW = (FRAME[run] == FRAME["y_true"] for run in ("main", "new"))
KINDS = {"Broken": OLD & ~NEW, "Fixed": NEW & ~OLD, "Both wrong": ~OLD & ~NEW}


def review(frame=FRAME, **options):
    return classwise.compare(frame, prediction_column=["main", "new"], **options)


def assert_lists(page, title, chosen, fixed=None):
    """Each tab must count, and list, just the rows of the input that are of its kind."""
    expect(page.locator(".row-list [data-title]:visible")).to_have_text(title)
    for kind, is_of_kind in KINDS.items():
        rows = FRAME[is_of_kind & (fixed if kind == "Fixed" and fixed is not None else chosen)]
        page.get_by_role("button", name=f"{kind} {len(rows)}", exact=True).click()
        for _ in range(2):
            page.locator(".row-list .tall").evaluate("box => box.onscroll(box.scrollTo(0, 1e6))")
        listed = page.locator(".row-list tbody tr").evaluate_all(
            "rows => rows.map(row => [...row.cells].map(c => c.innerText.replace('× ', '').trim()))"
        )
        assert sorted(listed) == sorted(
            rows[["id", "text", "y_true", "new", "main"]].values.tolist()
        )
    assert page.locator("s, img").count() == 0


def test_a_cell_leads_to_its_rows(visit):
    page = visit(review(show="text"))
    page.locator(".heatmap.focus tbody tr").nth(1).locator("td").first.press("Enter")
    is_c1 = FRAME["y_true"] == "c1"
    here, before = (is_c1 & (FRAME[run] == "c0") for run in ("new", "main"))
    assert_lists(page, "c1 rows that new calls c0", here, fixed=before)
    assert page.locator("[data-chosen]").count() == 2
    page.reload()
    expect(page.locator(".row-list [data-title]:visible")).to_have_text("c1 rows that new calls c0")

    wanted = FRAME[here & KINDS["Broken"]].iloc[-1]
    page.get_by_role("searchbox", name="example rows").fill(wanted["text"].upper())
    expect(page.locator(".row-list tbody .id")).to_have_text([wanted["id"]])


def test_a_cell_of_the_baseline_leads_to_the_baselines_rows(visit):
    page = visit(review())
    page.locator(".heatmap:not(.compared) tbody tr").nth(1).locator("td").first.click()
    rows = ((FRAME["y_true"] == "c1") & (FRAME["main"] == "c0")).sum()
    expect(page.locator(".tabs button")).to_have_text([f"Wrong {rows}"])


def test_so_do_a_class_a_slice_and_a_finding(visit):
    page = visit(review(show="text", slice="site", find_slices=True))
    page.locator("#classes").get_by_role("link", name="c2").click()
    assert_lists(page, "c2 rows", FRAME["y_true"] == "c2")
    page.locator(".slices").get_by_role("link", name="<s>").click()
    assert_lists(page, "Rows where site is <s>", FRAME["site"] == "<s>")
    page.locator(".findings tr", has_text="found-slice-fell").get_by_role("link").click()
    assert_lists(page, "Rows where site is south", FRAME["site"] == "south")
    expect(page.locator("#rows h2")).to_be_in_viewport()


def test_a_sample_says_how_many_of_how_many(visit):
    frame = simulate(3, 50_000)
    page = visit(review(frame))
    broken = ((frame["main"] == frame["y_true"]) & (frame["new"] != frame["y_true"])).sum()
    status = page.locator(".row-list [role=status]").inner_text().strip()
    assert re.fullmatch(rf"The page holds \d+ of these {broken:,}\.", status)


def test_any_class_has_its_rates_in_each_slice(visit):
    page = visit(review(slice="site"))
    page.locator(".by-class select").select_option(label="c0")
    rows = FRAME[FRAME["site"] == "north"]
    is_c0, is_called = rows["y_true"] == "c0", rows["new"] == "c0"
    shown = page.locator(".class-rates tr", has_text="north").inner_text()
    for part, whole in ((is_called, is_c0), (is_c0, is_called), (is_called, ~is_c0)):
        count, out_of = (part & whole).sum(), whole.sum()
        assert re.search(rf"{count} of {out_of}\s+{count / out_of:.1%}", shown)


@pytest.mark.usefixtures("pango")
def test_pictures_are_on_the_page_and_in_the_pdf(visit, tmp_path):
    Image.new("RGB", (40, 30), "red").save(tmp_path / "a.png")
    paths = np.where(np.arange(600) % 4, str(tmp_path / "a.png"), str(tmp_path / "gone.png"))
    report = review(FRAME.assign(photo=paths), show="photo")
    page = visit(report)
    assert page.locator(".tiles img").first.evaluate("img => img.decode().then(() => img.width)")
    assert page.locator(".tiles .placeholder").first.inner_text() == "missing"
    listing = [require("pdfimages"), "-list", report.save(tmp_path / "r.pdf")]
    assert b" image " in subprocess.run(listing, capture_output=True, check=True).stdout


def test_print_lists_the_first_rows_of_the_worst_confusion():
    page = review(show="text").to_html(static=True).partition('id="rows"')[2]
    worst = FRAME[KINDS["Broken"]].groupby(["y_true", "new"])["id"].agg(set)
    ids = max(worst, key=len)
    assert f"3 of the {len(ids)} broken" in page
    assert set(re.findall(r"<code>(t\d+)</code>", page)[:3]) <= ids


def test_labels_to_check_need_no_baseline_on_their_rows():
    truth = ["a", "b"] * 50
    runs = {"main": pd.DataFrame({"y_true": sorted(truth), "y_pred": sorted(truth)})}
    for number in range(3):
        answers = ["b", *truth[1:]]
        answers[10 + 2 * number] = "b"
        runs[f"new{number}"] = pd.DataFrame({"y_true": truth, "y_pred": answers})
    html = classwise.compare(runs).to_html(static=True)
    assert "On 1 row all the paired models agree on another answer." in html
    assert re.findall(r'<td data-label="Every model says">\s*<b>(.*?)</b>', html) == ["b"]
