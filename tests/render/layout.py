"""Long names, and the check that a page is sound at every width."""

from pathlib import Path

from render.scored import drawn

WIDTHS = [320, 375, 820, 1024, 1280]
FAULTS = Path(__file__).with_name("layout_faults.js").read_text("utf-8")
LONG = [
    "card_payment_not_recognised_by_the_customer",
    "card_payment_not_received_by_the_customer",
    "AnUnbrokenNameWithNoSeparatorAnywhereInIt",
    "正常运行状态",
    "عطل في المحرك",
]
PLOTS_FIT = """() => [...document.querySelectorAll('.drawn .plotted')].every(
    plot => Math.abs(plot.querySelector('svg').clientWidth - plot.clientWidth) < 2)"""


def each_width(page):
    """Resize one page, since opening another would unpack plotly again."""
    drawn(page)
    for width in WIDTHS:
        page.set_viewport_size({"width": width, "height": 800})
        page.wait_for_function(PLOTS_FIT)
        page.evaluate("scrollTo(0, 0)")
        yield width


def assert_sound_at_every_width(page):
    for width in each_width(page):
        assert page.evaluate(FAULTS) == [], width
