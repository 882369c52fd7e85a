"""`site`: history as pages, through the templates."""

from collections import Counter
from collections.abc import Iterator, Mapping
from importlib.resources import files
from typing import NamedTuple

import jinja2

from nirhist import wording
from nirhist.errors import InputError
from nirhist.git.walk import described
from nirhist.kinds import KINDS, TABLE_KINDS
from nirhist.model import Commit, Event, Progress
from nirhist.queries.lifetimes import NameHistory
from nirhist.queries.workspace import Point, Workspace
from nirhist.render.events import implied_lines, tally
from nirhist.render.grouping import grouped_events
from nirhist.render.pages import facts
from nirhist.render.rewrites import basis
from nirhist.render.style import counted, for_terminal
from nirhist.site.catalogue import as_script, catalogue
from nirhist.site.content import Names
from nirhist.site.family import Axis
from nirhist.site.folder import write_folder
from nirhist.site.growth import growth
from nirhist.site.history import WholeHistory
from nirhist.site.labels import labelled_changes
from nirhist.site.links import Links, member_anchor, section_anchor
from nirhist.site.releases import Release, changes, releases
from nirhist.site.rewrites import Rewrites
from nirhist.store.tables import table_at


class Site(NamedTuple):
    folder: str
    commit: str
    files: int
    bytes: int
    notes: list[str]


def finished_releases(history: NameHistory) -> list[str]:
    """Those that were cut in the commit's past."""
    workspace = history.workspace
    cuts = {release: workspace.store.revision_of(commit) for release, commit in workspace.release_cuts().items()}
    return [release for release, cut in cuts.items() if cut and cut.id in history.past]


def site(
    workspace: Workspace,
    point: Point,
    ends: Mapping[str, Point],
    folder: str,
    commit_url: str | None,
    learn: bool,
    progress: Progress,
) -> Site:
    """`ends` has the commit that each finished release stands for."""
    if commit_url and not commit_url.startswith(("https://", "http://")):
        raise InputError(f"{commit_url} is no web address. Give what comes before a commit's id in its link.")
    history = WholeHistory(workspace, point)
    notes = history.workspace.gaps(history.past, KINDS)
    rewrites = Rewrites(history, learn, progress)
    written = {}
    for path, text in _Pages(history, releases(history, ends), rewrites, commit_url).all(notes):
        written[path] = for_terminal(text).encode()  # control characters could disguise text here too
        progress(f"Making the site: {len(written):,} pages")
    written |= {asset.name: asset.read_bytes() for asset in files("nirhist.site").joinpath("static").iterdir()}
    write_folder(folder, written)
    return Site(folder, history.point.commit, len(written), sum(map(len, written.values())), notes)


class _Pages:
    def __init__(
        self, history: WholeHistory, releases: list[Release], rewrites: Rewrites, commit_url: str | None
    ) -> None:
        self._history, self._releases = history, releases
        commits = [revision.commit for release in releases for revision in release.revisions]
        axis = Axis({release.name: [revision.id for revision in release.revisions] for release in releases})
        self._names = Names(history, axis)
        self._links = Links(self._names, {commit.id for commit in commits}, commit_url or _usual_commit_url(commits))
        self._templates = jinja2.Environment(
            loader=jinja2.PackageLoader("nirhist.site"),
            autoescape=True,
            auto_reload=False,
            trim_blocks=True,
            lstrip_blocks=True,
            undefined=jinja2.StrictUndefined,
        )
        helpers = counted, facts, grouped_events, implied_lines, labelled_changes, member_anchor, section_anchor, tally
        self._templates.globals |= {helper.__name__: helper for helper in (*helpers, in_group, by_outcome)}
        self._templates.globals |= {"wording": wording, "links": self._links, "axis": axis, "kinds": KINDS}
        self._templates.globals |= {"releases": releases, "history": history, "rewrites": rewrites, "basis": basis}

    def _page(self, path: str, template: str, **values: object) -> tuple[str, str]:
        return path, self._templates.get_template(template).render(root="../" * path.count("/"), **values)

    def all(self, notes: list[str]) -> Iterator[tuple[str, str]]:
        history, newest = self._history, self._releases[-1]
        for name in self._names.pages():
            yield self._page(self._links.address(name.key), "entry.html", name=name, forms=self._names.forms[name.key])
        net = {}
        for old, new, later in zip([None, *self._releases], self._releases, [*self._releases[1:], None], strict=False):
            net[new.name] = step = changes(history, old, new)
            yield self._page(f"releases/{new.name}.html", "release.html", old=old, new=new, later=later, changes=step)
            if later:
                upgrade = changes(history, new, newest, only_breaking=True)
                yield self._page(f"upgrades/{new.name}.html", "upgrade.html", old=new, new=newest, changes=upgrade)
        tables = {r.name: table_at(history.workspace.store, r.end.revision.id, KINDS) for r in self._releases}
        rows = catalogue(self._names, self._links, tables)
        yield self._page(
            "index.html", "home.html", net=net, growth=growth(tables), rows=rows, notes=notes, tip=self._tip()
        )
        yield self._page("names.html", "names.html", rows=rows)
        yield self._page("reading.html", "reading.html")
        yield "names.js", as_script(rows, list(tables))

    def _tip(self) -> Commit:
        workspace, point = self._history.workspace, self._history.point
        return point.revision.commit if workspace.database_only else described(workspace.repository, [point.commit])[0]


def _usual_commit_url(commits: list[Commit]) -> str | None:
    """Commits can be seen where most merge requests are."""
    projects = Counter(c.merge_request.rpartition("/merge_requests/")[0] for c in commits if c.merge_request)
    return next((f"{project}/commit/" for project, _ in projects.most_common(1)), None)


def in_group(events: list[Event], api: bool) -> list[Event]:
    return [event for event in events if (event.kind not in TABLE_KINDS) == api]


def by_outcome(events: list[Event]) -> Counter[str]:
    return Counter(event.type if event.type in ("add", "change") else "gone" for event in events)
