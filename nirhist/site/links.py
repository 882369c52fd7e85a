"""Where each thing is on the site."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from markupsafe import Markup, escape

from nirhist.kinds import KINDS
from nirhist.model import Commit, Event, Key
from nirhist.queries.lifetimes import Lifetime
from nirhist.site.content import Form, Names
from nirhist.site.releases import UNRELEASED


class Links:
    """Markup for pages that are one folder deep."""

    def __init__(self, names: Names, commits: set[str], commit_url: str | None) -> None:
        """`commits` are those that the pages of releases list."""
        self._forms: Mapping[Key, Sequence[Form]] = names.forms
        self._holders, self._commits, self._commit_url = names.holders, commits, commit_url
        self._spelled_alike = Counter((kind, name.lower()) for kind, name in names.forms)

    def address(self, key: Key) -> str:
        kind, name = key
        if key in self._holders:
            return f"{self.address(self._holders[key])}#{member_anchor(name)}"
        # Two names that differ only in case would be one file on macOS.
        is_ambiguous = self._spelled_alike[kind, name.lower()] > 1 and name != name.lower()
        return f"{KINDS[kind].plural}/{name}{'-' if is_ambiguous else ''}.html"

    def href(self, key: Key, at: int | None = None) -> str | None:
        """With a revision, of the entry that had the name then."""
        forms = self._forms.get(key)
        if not forms:
            return None  # it is only on a stable branch
        if len(forms) == 1 or at is None or key in self._holders:
            return f"../{self.address(key)}"
        begun = [form for form in forms if not (own := _own(form.lifetime)) or own[0] <= at]
        return f"../{self.address(key)}#{section_anchor((begun or forms[:1])[-1])}"

    def entry(self, key: Key, at: int | None = None, beside: str | None = None) -> Markup:
        """Its kind is said unless it is that of what stands `beside` it."""
        href, name = self.href(key, at), escape(key[1])
        linked = f'<a href="{escape(href)}"><code>{name}</code></a>' if href else f"<code>{name}</code>"
        return Markup(linked if beside in (None, key[0]) else f"{linked} ({key[0]})")

    def entries(self, keys: Iterable[Key], at: int | None = None, beside: str | None = None) -> Markup:
        return Markup(", ").join(self.entry(key, at, beside) for key in keys)

    def named(self, kind: str, names: Iterable[str], at: int | None = None) -> Markup:
        return self.entries(((kind, name) for name in names), at)

    def commit(self, commit: str) -> Markup:
        short = f"<code>{escape(commit[:11])}</code>"
        return Markup(f'<a href="{escape(self._commit_url + commit)}">{short}</a>' if self._commit_url else short)

    def release(self, commit: Commit, text: str = "") -> Markup:
        """To the commit on its release's page. The text is the release's name unless given."""
        name = escape(commit.release or UNRELEASED)
        shown = escape(text) or name
        if commit.id not in self._commits:
            return shown
        return Markup(f'<a href="../releases/{name}.html#{escape(commit.id[:11])}">{shown}</a>')


def member_anchor(name: str) -> str:
    return f"member-{name.partition('.')[2] or name}"


def section_anchor(form: Form) -> str:
    events = (event for _, event in form.lifetime.events if form.lifetime.key not in event.replacements)
    first: Event | None = next(events, None)
    is_birth = first and first.commit and not form.lifetime.entry_before(first)
    return f"from-{first.commit.id[:11]}" if is_birth and first and first.commit else "from-"


def _own(lifetime: Lifetime) -> list[int]:
    return [revision for revision, event in lifetime.events if lifetime.key not in event.replacements]
