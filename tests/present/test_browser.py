"""The report in headless Chromium, which must be on PATH."""

import base64
from xml.etree import ElementTree

import pytest

from support.written import box_at, grouped, releases

NAMES = ["<b>", "$x$", "=1+1", '"><img src=leak.png>', "{{ 7 * 7 }}", "</title>" + "W" * 150]
# A small phone, and A4 and Letter within the report's margins, in CSS pixels.
WIDTHS = [("screen", 320), ("print", 672), ("print", 694)]
# Every box, and every line of text, that passes a side of the page or of its table cell.
OVERFLOWING = """() => {
    const found = [], walker = document.createTreeWalker(document.body), line = new Range();
    while (walker.nextNode()) {
        const node = walker.currentNode, cell = node.parentElement.closest("td, th");
        const outer = (cell || document.documentElement).getBoundingClientRect();
        line.selectNode(node);
        for (const box of line.getClientRects())
            if (box.width && (box.left < outer.left - 1 || box.right > outer.right + 1))
                found.push(node.textContent.slice(0, 40));
    }
    return found;
}"""


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    found = {
        "columns": releases(2, names=NAMES[::5], units=(2, 3), adjacency="add-remove")["slab"],
        "groups": grouped(NAMES, box_at(12, 42, [(0, 30), (30, 50)]), few=["$x$"], by=NAMES[-1]),
    }
    for name, release in found.items():
        release.save(folder / f"{name}.html")
    return folder


@pytest.fixture
def opened(browser):
    """Open a file, and give the page and whatever else it asked for or was refused."""
    context = browser.new_context(offline=True)
    context.set_default_timeout(120_000)

    def opened(path):
        page, asked = context.new_page(), []
        page.on("request", lambda request: asked.append(request.url))
        page.on("console", lambda message: asked.append(message.text))
        page.goto(path.as_uri())
        return page, [url for url in asked if url != path.as_uri() and not url.startswith("data:")]

    yield opened
    context.close()


@pytest.mark.parametrize("name", ["columns", "groups"])
def test_the_report_asks_for_nothing_and_overflows_nowhere(opened, reports, name):
    page, asked = opened(reports / f"{name}.html")
    assert asked == []
    assert page.evaluate("document.scripts.length + document.links.length") == 0
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True]
    for media, width in WIDTHS:
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 900})
        assert page.evaluate(OVERFLOWING) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    # The picture fits on one sheet of Letter.
    assert page.locator("figure").bounding_box()["height"] < 930


def test_names_stay_text_on_the_page_and_in_its_picture(opened, reports):
    page, _ = opened(reports / "groups.html")
    assert page.locator(".parts bdi").all_inner_texts() == NAMES
    assert page.locator("b").count() == 0
    assert page.title().endswith(NAMES[-1])
    picture = base64.b64decode(page.locator("img").get_attribute("src").split(",")[1])
    drawn = {text.text for text in ElementTree.fromstring(picture).iterfind(".//{*}text")}
    assert drawn >= set(NAMES[:5])


def test_the_checks_would_notice_a_request_and_an_overflow(opened, reports):
    sound = (reports / "columns.html").read_text("utf-8")
    faulty = sound.replace("overflow-wrap: anywhere", "").replace("<main>", "<img src=leak.png>")
    (reports / "faulty.html").write_text(faulty, "utf-8")
    page, asked = opened(reports / "faulty.html")
    assert "leak.png" in " ".join(asked)
    assert page.evaluate(OVERFLOWING)
