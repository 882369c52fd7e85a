"""The static site, as files and in Chromium."""

import re
import shutil
from html.parser import HTMLParser
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

MARKUP = '<script>document.title="owned"</script><img src=x onerror=alert(1)> {{ 7 * 7 }}'
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


class Links(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.targets, self.ids = [], {""}
        self.feed(page.read_text())

    def handle_starttag(self, _, attributes):
        self.targets += [value for name, value in attributes if name in ("href", "src", "xlink:href")]
        self.ids |= {value for name, value in attributes if name == "id"}


def files(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def assert_links_lead_somewhere(folder):
    pages = {page.resolve(): Links(page) for page in Path(folder).rglob("*.html")}
    for page, links in pages.items():
        for path, _, anchor in (link.partition("#") for link in links.targets if not re.match("https://|data:", link)):
            target = (page.parent / path).resolve() if path else page
            assert anchor in pages[target].ids if target in pages else target.is_file(), (page, path, anchor)


def test_every_link_leads_somewhere_and_stays(toy):
    toy.run("site", "public", "--at", "1.2")
    before = files("public")
    toy.run("site", "public")
    assert_links_lead_somewhere("public")
    assert before.keys() < files("public").keys()
    toy.run("site", "again")
    assert files("again") == files("public")


def test_a_shallow_clone_with_no_releases(toy):
    toy.git("rm", "VERSION")
    toy.edit({"lane_pause": "lane_pause_all"}).commit()
    toy.append('intrinsic("nap")').commit()
    toy.clone("shallow", "--depth=3").run("site", "public")
    assert_links_lead_somewhere("public")
    assert "the clone is shallow" in Path("public/index.html").read_text()


def test_links_to_commits_and_merge_requests(repo):
    project = "https://gitlab.example.org/m/m/-"
    commit = repo.append('intrinsic("nap")').commit(f"Add nap\n\nPart-of: <{project}/merge_requests/7>")
    repo.run("site", "public")
    targets = Links(Path("public/intrinsics/nap.html")).targets
    assert {f"{project}/merge_requests/7", f"{project}/commit/{commit}"} < set(targets)
    assert "no web address" in repo.error("site", "public", "--commit-url", "javascript:")


@pytest.mark.parametrize("foreign", ["index.html", "releases", "intrinsics/pause.html"])
def test_it_overwrites_nothing_that_it_did_not_write(toy, foreign):
    Path("public", foreign).parent.mkdir(parents=True)
    Path("public", foreign).write_text("mine")
    assert "nothing was written" in toy.error("site", "public")
    assert files("public") == {foreign: b"mine"}


def test_it_removes_only_its_own_stale_pages(toy):
    toy.run("site", "public")
    Path("public/notes.txt").write_text("mine")
    Path("public/releases/1.3.html").write_text("edited")
    toy.run("site", "public", "--at", "1.2")
    assert {"notes.txt", "releases/1.3.html"} < files("public").keys()
    assert "releases/2.0.html" not in files("public")


def test_it_does_not_write_through_a_link(toy):
    for folder in ("public", "elsewhere"):
        Path(folder).mkdir()
    Path("public/indices").symlink_to("../elsewhere")
    toy.error("site", "public")
    assert files("elsewhere") == {}


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("needs chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser, toy):
    toy.append(f'\n# {MARKUP}\nintrinsic("nap_{"z" * 60}")').commit(MARKUP)
    toy.run("site", "public")
    trouble = []

    def open_page(path, **settings):
        page = browser.new_page(offline=True, **settings)
        for event in ("pageerror", "requestfailed", "dialog"):
            page.on(event, lambda what: trouble.append(what))
        page.goto(Path("public", path).absolute().as_uri())
        return page

    yield open_page
    assert trouble == []


def test_search_by_keyboard(visit):
    page = visit("releases/1.0.html")
    page.keyboard.press("/")
    page.keyboard.type("NIR_INTRINSIC_KIND")
    expect(page.get_by_role("option")).to_have_text([re.compile("^KIND .*split into"), *[re.compile("_KIND")] * 2])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("SRC_KIND index")


def test_the_picture_tells_two_entries_of_one_name_apart(visit):
    labels = visit("intrinsics/pause.html").locator(".family .life text").all_text_contents()
    assert [label.replace("\u2013", "-") for label in labels] == [
        "pause 1.0-1.1",
        "lane_pause 1.1-now",
        "pause 2.0-now",
    ]


@pytest.mark.parametrize("path", [f"intrinsics/nap_{'z' * 60}.html", "releases/2.0.html"])
def test_markup_stays_text(visit, path):
    page = visit(path)
    assert MARKUP in page.inner_text("main")
    assert page.title() != "owned"


def test_a_phone_in_the_dark(visit):
    for path in ("index.html", "names.html", "indices/KIND.html", "releases/2.0.html"):
        page = visit(path, viewport={"width": 320, "height": 600}, color_scheme="dark")
        assert page.evaluate("document.documentElement.scrollWidth") == 320
        expect(page.locator("body")).to_have_css("background-color", "rgb(17, 21, 27)")
