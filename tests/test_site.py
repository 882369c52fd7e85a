"""The static site, as files and in Chromium and Firefox."""

import re
import shutil
import socket
from html.parser import HTMLParser
from itertools import pairwise
from pathlib import Path

import pytest
from marionette_driver.marionette import Marionette
from playwright.sync_api import expect, sync_playwright

MARKUP = '<script>document.title="owned"</script><img src=x onerror=alert(1)> {{ 7 * 7 }}'
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
LONG = "nap_" + "z" * 60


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
            target = (page.parent / path.partition("?")[0]).resolve() if path else page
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


def test_a_link_to_a_reused_name_picks_the_entry_of_its_time(toy):
    toy.run("site", "public")
    first, second = (
        f"../intrinsics/pause.html#{anchor}" for anchor in sections_of("public/intrinsics/pause.html")[::-1]
    )
    assert first in Links(Path("public/releases/1.1.html")).targets
    assert second in Links(Path("public/releases/2.0.html")).targets
    assert second not in Links(Path("public/upgrades/1.0.html")).targets


def test_a_changed_call_has_its_rewrite(toy):
    rule = "nir_cog_setup($cog, $teeth, $label) -&gt; nir_cog_setup($cog, $teeth)"
    toy.run("site", "quick", "--at", "api", "--no-learn")
    assert rule not in Path("quick/functions/nir_cog_setup.html").read_text()
    toy.git("checkout", "api-fork")
    toy.commit("Begin 2.1", {"VERSION": "2.1.0-devel\n"})
    toy.git("merge", "api")
    toy.run("site", "public")
    for page in ("functions/nir_cog_setup.html", "releases/2.1.html", "upgrades/2.0.html"):
        assert rule in Path("public", page).read_text(), page


def sections_of(path):
    return re.findall(r'<section id="([^"]*)"', Path(path).read_text())


@pytest.fixture(scope="module")
def chromium():
    if not CHROMIUM:
        pytest.skip("needs chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    """Playwright drives only its own build of Firefox."""
    if not FIREFOX:
        pytest.skip("needs firefox")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    log = str(tmp_path_factory.mktemp("firefox") / "gecko.log")
    driver = Marionette(port=port, bin=FIREFOX, headless=True, gecko_log=log)
    driver.start_session()
    yield driver
    driver.cleanup()


@pytest.fixture
def public(toy):
    toy.git("merge", "api")
    toy.append(f'\n# {MARKUP}\nintrinsic("{LONG}")\nintrinsic("mayfly")').commit(MARKUP)
    toy.edit({'intrinsic("mayfly")': "", "{ value, address }": "{ address, value }"}).commit("Swap the sources")
    toy.edit({'"lane_pause"': f'"lane_pause_{LONG}"', "Writes a widget": "Stores a widget"}).commit("Rename lane_pause")
    toy.run("site", "public")


@pytest.fixture(params=["chromium", "firefox"])
def on_a_phone(request, public):
    """Gives the text, left edge and right edge of each match of a selector, 360 pixels wide."""
    script = """return [...document.querySelectorAll(arguments[0])].filter(node => node.checkVisibility()).map(node =>
        [node.innerText, node.getBoundingClientRect().left, node.getBoundingClientRect().right])"""
    browser = request.getfixturevalue(request.param)

    def in_chromium(path, selector):
        with browser.new_page(offline=True, viewport={"width": 360, "height": 600}) as page:
            page.goto(Path("public", path).absolute().as_uri())
            return page.evaluate(f"function measure() {{ {script} }}", selector)

    def in_firefox(path, selector):  # its window cannot be that narrow
        frame = Path("public/frame.html").absolute()
        frame.write_text(f'<iframe src="{path}" width="360" height="600"></iframe>')
        browser.navigate(f"{frame.as_uri()}?{path}")
        browser.switch_to_frame(0)
        return browser.execute_script(script, [selector])

    return in_chromium if request.param == "chromium" else in_firefox


@pytest.fixture
def visit(chromium, public):
    trouble = []

    def open_page(path, **settings):
        page = chromium.new_page(offline=True, **settings)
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


def test_search_takes_names_as_people_meet_them(visit):
    page = visit("index.html")
    for typed, found in {
        "laod_widget": "load_widget",
        "'nir_op_ishove'": "ishove",
        "nir_load_widget(b, x": "load_widget",
        "case nir_intrinsic_store_widget:": "store_widget",
        "nir_cog_setup": "nir_cog_setup",
        "num_teeth": "nir_cog.num_teeth",
        "1.2": "1.2",
    }.items():
        page.get_by_role("combobox").fill(typed)
        expect(page.locator("#matches a code").first).to_have_text(found)


def test_the_list_of_names_can_be_narrowed(visit):
    page = visit("names.html")
    shown = page.locator(".names li:visible")
    page.get_by_label("Vendor").select_option("amd")
    expect(shown).to_have_text(["store_gizmo_2d_amd", "store_gizmo_amd"])
    page.get_by_label("Vendor").select_option("")
    page.get_by_label("Kind").select_option("index")
    page.get_by_label("In release").select_option("1.0")
    expect(shown).to_have_text(["CMASK", "KIND", "SKIP"])
    page.locator("[name=q]").fill("mask")
    expect(shown).to_have_text(["CMASK"])


def test_each_release_and_upgrade_page_agrees_with_diff(on_a_phone, toy):
    names = ["1.0", "1.1", "1.2", "1.3", "2.0"]
    pages = {f"releases/{new}.html": (old, new) for old, new in pairwise(names)}
    for path, ends in (pages | {"upgrades/1.0.html": ("1.0", "2.0")}).items():
        tallies = [
            toy.run("diff", *ends, *kind).out.split("\n")[0].partition(": ")[2] for kind in ([], ["--kind", "api"])
        ]
        assert [text for text, _, _ in on_a_phone(path, ".tally")] == tallies
        events = [event for event in toy.json("diff", *ends)["events"] if event["type"] not in ("add", "change")]
        listed = [text for text, _, _ in on_a_phone(path, ".upgrading .event")]
        assert len(listed) == len(events)
        assert all(name in " ".join(listed) for event in events for name in (*event["old"], *event["new"]))


def test_a_release_leads_with_what_compiles_and_goes_wrong(visit, toy):
    page = visit("releases/2.0.html")
    assert "still in development" in page.inner_text("main")
    first = page.locator(".event").first.inner_text()
    assert "store_widget" in first
    assert toy.git("rev-parse", "HEAD^")[:11] in first
    assert "mayfly" not in " ".join(page.locator(".event").all_inner_texts())


def test_an_entry_tells_its_advice_its_changes_and_their_dates(visit):
    advice = visit("functions/nir_cog_setup.html").locator(".advice")
    expect(advice.locator("b")).to_have_text("Use nir_cog_init")
    expect(advice.locator("li")).to_have_count(2)
    page = visit("opcodes/ishove.html")
    expect(page.locator(".detail")).to_have_text("Folds as src0 << (src1 & 31) (bit_size - 1))")
    expect(page.locator(".detail del")).to_have_text("31)")
    expect(page.locator("dt:text('Folds as') + dd .since")).to_have_text("since 1.3")
    expect(visit("types/nir_cog.html").locator("#member-teeth")).to_contain_text("Use nir_cog.num_teeth")


def test_the_picture_tells_two_entries_of_one_name_apart_on_a_phone(on_a_phone):
    labels, names, drawn = (
        on_a_phone("intrinsics/pause.html", part) for part in (".label", ".label *", ".family i, .axis *")
    )
    texts = [text.replace("\u2013", "-") for text, _, _ in labels]
    assert texts == ["pause 1.0-1.1", "lane_pause 1.1-2.0", f"lane_pause_{LONG} 2.0-now", "pause 2.0-now"]
    assert min(left for _, left, _ in names) >= 0
    assert max(right for _, _, right in names) <= min(left for _, left, _ in drawn)
    assert max(right for _, _, right in drawn) <= 360


def test_markup_stays_text(visit):
    for path in (f"intrinsics/{LONG}.html", "releases/2.0.html"):
        page = visit(path)
        assert MARKUP in page.inner_text("main")
        assert page.title() != "owned"


def test_a_phone_in_the_dark(visit):
    for path in ("index.html", "names.html", "indices/KIND.html", "releases/2.0.html"):
        page = visit(path, viewport={"width": 320, "height": 600}, color_scheme="dark")
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
        expect(page.locator("body")).to_have_css("background-color", "rgb(17, 21, 27)")
