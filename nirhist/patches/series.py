"""Picking the messages that are to be applied, and their order: the latest version of each patch, and no review."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from nirhist.patches.model import FileDiff, Patch
from nirhist.patches.posting import Posting


@dataclass(eq=False)
class Series:
    """Patches that were sent together. Anything that has no number is a series of one."""

    postings: list[Posting]
    notes: list[str] = field(default_factory=list)

    @property
    def patches(self) -> list[Posting]:
        # A cover letter may hold a diff against the series' last version.
        return [posting for posting in self.postings if posting.quoting is not None and posting.number != 0]

    @property
    def version(self) -> float:
        return max(posting.version for posting in self.postings)

    @property
    def is_whole(self) -> bool:
        return 1 < self.postings[0].total == len(self.patches)

    def has_room_for(self, posting: Posting) -> bool:
        first = self.postings[0]
        sent_together = (first.version, first.total) == (posting.version, posting.total)
        return sent_together and all(posting.number != other.number for other in self.postings)


def chosen_series(postings: Sequence[Posting]) -> list[Series]:
    postings = [posting for posting in postings if posting.quoting is not None or posting.is_cover_letter]
    left_out = _replies_left_out(postings)
    sent = _grouped([posting for posting in postings if posting not in left_out])
    chosen = _latest([series for series in sent if series.patches])
    for reply in left_out:
        if not reply.only_quotes and reply.quoting is not None and chosen:
            answered = next((s for s in chosen if any(p.title == reply.title for p in s.postings)), chosen[0])
            answered.notes.append(
                f"The reply at {reply.origin} has a diff of its own, which is left out. "
                "To apply it, give it as a file of its own."
            )
    return chosen


def _replies_left_out(postings: Sequence[Posting]) -> list[Posting]:
    """A reply is read only for want of the patch, or when its own diff comes in a file of its own."""
    patches = [posting for posting in postings if not posting.is_reply and not posting.is_cover_letter]
    replies = [posting for posting in postings if posting.is_reply]
    files = {patch.file for patch in patches}
    known = {(patch.title, patch.version) for patch in patches}
    left_out = []
    for reply in sorted(replies, key=lambda reply: -reply.quoted_changes):  # the fullest quotation stands in
        if reply.file in files or (reply.only_quotes and (reply.title, reply.version) in known):
            left_out.append(reply)
        elif reply.only_quotes:
            known.add((reply.title, reply.version))
    return left_out


def _grouped(postings: Sequence[Posting]) -> list[Series]:
    sent: list[Series] = []
    for posting in postings:
        is_numbered = posting.total > 1
        series = next((s for s in reversed(sent) if s.has_room_for(posting)), None) if is_numbered else None
        if series:
            series.postings = sorted([*series.postings, posting], key=lambda member: member.number)
        else:
            sent.append(Series([posting]))
    return sent


def _latest(sent: list[Series]) -> list[Series]:
    """A new version takes the place of the first series that it revises."""
    mailed = [series for series in sent if series.postings[0].is_mail]
    by_age = sorted(mailed, key=lambda series: (series.version, series.postings[0].is_resent))
    kept: list[Series] = []
    superseded = set()
    for new in by_age:
        revised = [old for old in kept if _revises(new, old)]
        if not revised:
            kept.append(new)
            continue
        merged = revised[0]
        before = [posting for old in revised for posting in old.patches]
        merged.postings = new.postings if new.is_whole else _overlaid(before, new)
        merged.notes += [
            f'The version of "{posting.message.subject}" at {posting.origin} is superseded, and left out.'
            for posting in before
            if posting not in merged.postings
        ]
        superseded |= {new, *revised[1:]}
        kept = [series for series in kept if series not in superseded]
    return [series for series in sent if series not in superseded]


def _revises(new: Series, old: Series) -> bool:
    if any(_replaced(posting, old.postings) for posting in new.postings):
        return True
    same_thread = any(ours.thread & theirs.thread for ours in new.postings for theirs in old.postings)
    return same_thread and new.version > old.version and (new.is_whole or len(old.patches) == 1)


def _overlaid(before: list[Posting], new: Series) -> list[Posting]:
    """A series with some of its patches sent again."""
    after = before.copy()
    for posting in new.patches:
        earlier = [other for other in after if other in before]
        if old := _replaced(posting, earlier):
            after[after.index(old)] = posting
        elif len(before) == 1 and earlier:
            after[after.index(earlier[0])] = posting
        else:
            after.insert(posting.number - 1, posting)
    return after


def _replaced(new: Posting, earlier: Sequence[Posting]) -> Posting | None:
    """The earlier version of a patch: by its title, or else by its number, or as the mail that it answers."""
    older = [old for old in earlier if _is_sent_again(new, old)]
    same_title = [old for old in older if old.title == new.title and "subject here" not in old.title]
    same_number = [old for old in older if new.total > 1 and (old.number, old.total) == (new.number, new.total)]
    retitled = [old for old in same_number if old.thread & new.thread or old.old_blobs & new.old_blobs]
    answered = [old for old in older if old.id in new.parents and new.total == 1 and old.number != 0]
    likeliest = [old for old in same_title if old in same_number] or same_title
    if not likeliest and new.version > min((old.version for old in older), default=0):
        likeliest = retitled or answered
    return likeliest[0] if likeliest else None


def _is_sent_again(new: Posting, old: Posting) -> bool:
    if new.version > old.version or new.is_resent:
        return True
    # With no mark, it may as well be a further commit that has the same title.
    same_start = bool(new.old_blobs & old.old_blobs) and new.author == old.author
    return same_start and not new.is_reply


def oldest_first(patches: list[Patch]) -> list[Patch]:
    """The unnumbered patches of one file. `git log` has the newest first, unless it was reversed."""
    direction = 0
    last: dict[str, FileDiff] = {}
    for diff in (diff for patch in patches for diff in patch.files):
        if earlier := last.get(diff.name):
            direction += (earlier.blob == diff.old_blob) - (earlier.old_blob == diff.blob)
        last[diff.name] = diff
    from_git_log = all(patch.commit and not patch.is_mail for patch in patches)
    return patches[::-1] if direction < 0 or (direction == 0 and from_git_log) else patches
