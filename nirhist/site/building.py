"""`site`: history as pages, through the templates."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator
from importlib.resources import files
from typing import NamedTuple

import jinja2

from nirhist import wording
from nirhist.errors import InputError
from nirhist.kinds import KINDS
from nirhist.model import Event, Progress
from nirhist.queries.lifetimes import NameHistory
from nirhist.render.events import tally
from nirhist.render.grouping import grouped_events
from nirhist.render.pages import facts
from nirhist.render.style import counted, for_terminal
from nirhist.site.content import UNRELEASED, Content
from nirhist.site.folder import write_folder
from nirhist.site.growth import chart

_FOLDERS = {name: kind.plural for name, kind in KINDS.items() if kind.group == "tables"}


class Site(NamedTuple):
    folder: str
    commit: str
    files: int
    bytes: int
    notes: list[str]


def site(history: NameHistory, folder: str, commit_url: str | None, progress: Progress) -> Site:
    if commit_url and not commit_url.startswith(("https://", "http://")):
        raise InputError(f"{commit_url} is no web address. Give what comes before a commit's id in its link.")
    content = Content(history)
    commit_url = commit_url or (content.project and f"{content.project}/commit/")
    written = {}
    for path, text in _pages(content, commit_url):
        written[path] = for_terminal(text).encode()  # control characters could disguise text here too
        progress(f"Making the site: {len(written):,} pages")
    written |= {asset.name: asset.read_bytes() for asset in files("nirhist.site").joinpath("static").iterdir()}
    write_folder(folder, written)
    return Site(folder, content.commit, len(written), sum(map(len, written.values())), content.notes)


def _address(kind: str, name: str) -> str:
    return f"{_FOLDERS[kind]}/{name}.html"


def _counts(events: list[Event]) -> Counter[str]:
    return Counter(event.type if event.type in ("add", "change") else "gone" for event in events)


def _pages(content: Content, commit_url: str | None) -> Iterator[tuple[str, str]]:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("nirhist.site"),
        autoescape=True,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    helpers = {"address": _address, "counts": _counts, "counted": counted, "tally": tally, "wording": wording}
    templates.globals |= {
        **helpers,
        "facts": facts,
        "grouped_events": grouped_events,
        "chart": chart,
        "folders": _FOLDERS,
    }
    templates.globals |= {"content": content, "commit_url": commit_url, "UNRELEASED": UNRELEASED}

    def page(path: str, template: str, **values: object) -> tuple[str, str]:
        return path, templates.get_template(template).render(root="../" * path.count("/"), **values)

    listed = []
    for name in content.names():
        yield page(_address(*name.key), "entry.html", name=name)
        gone = name.entries[0].page.gone
        listed.append((*name.key, wording.fate(gone) if gone else ""))
    releases = content.releases()
    for before, release, after in zip([None, *releases], releases, [*releases[1:], None], strict=False):
        yield page(f"releases/{release.name}.html", "release.html", release=release, before=before, after=after)
    yield page("index.html", "home.html", releases=releases, growth=content.growth(), names=listed)
    yield page("names.html", "names.html", names=listed)
    # A script, since a page at file:// may not fetch JSON.
    yield "names.js", f"const FOLDERS = {json.dumps(_FOLDERS)};\nconst NAMES = {json.dumps(listed)};\n"
