"""`patch`: what each patch of a series does to NIR."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

from nirhist import paths
from nirhist.check.base import Base
from nirhist.check.causes import Causes
from nirhist.check.findings import Finding, judged
from nirhist.check.review import review
from nirhist.config import FILE_NAME, parse_config
from nirhist.errors import InputError, UnreadableError
from nirhist.git.globs import matches_any
from nirhist.git.series import Series, Step
from nirhist.git.trees import Tree
from nirhist.kinds import TABLE_KINDS
from nirhist.model import Event
from nirhist.patches.applying import Applied, applied
from nirhist.patches.base import bases
from nirhist.patches.model import Patch
from nirhist.patches.partial import PartialEvent, partial_events, table_diffs
from nirhist.patches.reading import Input, read_patches
from nirhist.queries.lifetimes import stored_past
from nirhist.queries.snapshots import Snapshots
from nirhist.queries.workspace import Workspace
from nirhist.scan.uses import Use, changed_uses


class Effect(NamedTuple):
    subject: str
    file: str
    base: str | None
    base_found_by: str
    touches_table: bool
    events: Sequence[Event | PartialEvent]
    uses: list[Use]
    findings: list[Finding]
    notes: list[str]
    partial: bool = False
    unproven: Sequence[str] = ()
    """In a partial answer: the changed table lines whose effect is unknown."""


def patch(snapshots: Snapshots, inputs: Sequence[Input], base_spec: str | None, check: bool) -> list[Effect]:
    workspace, patches = snapshots.workspace, read_patches(inputs)
    if not (base_spec or check or workspace.has_mesa()):
        return [_partial(item) for item in patches]
    effects = []
    applied_steps: dict[Tree, list[Step]] = {}
    with snapshots:
        for item, found, before, (after, notes, edited) in _in_turn(workspace, patches, base_spec):
            own = None if workspace.config_path else after.edits.get(FILE_NAME)
            config = parse_config(own, FILE_NAME) if own else workspace.config
            try:
                tables = snapshots.table(before), snapshots.table(after)
            except UnreadableError as error:
                raise item.origin.error(str(error)) from None
            if any(matches_any(path, config.api_headers) for path in edited):
                old, new, problems = snapshots.with_api(before, after, config.api_headers)
                tables, notes = (old, new), [*notes, *(f"Unreadable, so left out: {p}" for p in problems)]
            step, patches_before = Step(item.message, partial(after.diff_since, before)), applied_steps.get(before, [])
            applied_steps[after] = [step, *patches_before]
            earlier = partial(chain, patches_before, Series(workspace.repository).up_to(before.commit))
            events = snapshots.annotate(snapshots.events(*tables, step, earlier, config.corrections_for(item.commit)))
            in_tables = [event for event in events if event.kind in TABLE_KINDS]
            causes = Causes(partial(stored_past, workspace), in_tables, before.commit)
            raised = review(snapshots, before, after, causes, config, item.message) if check else []
            findings, _ = judged(raised, config, warn_unused=False)
            uses = changed_uses(before, snapshots.table(before), after, snapshots.table(after))
            about = item.subject, item.origin.file, *found, any(path in paths.TABLE_FILES for path in edited)
            effects.append(Effect(*about, events, uses, findings, [*item.notes, *notes]))
    return effects


def _partial(item: Patch) -> Effect:
    events, unproven = partial_events(item)
    about = item.subject, item.origin.file, None, "there is no repository", bool(table_diffs(item))
    return Effect(*about, events, [], [], list(item.notes), partial=True, unproven=unproven)


def _in_turn(
    workspace: Workspace, patches: list[Patch], base_spec: str | None
) -> Iterator[tuple[Patch, Base, Tree, Applied]]:
    """Each patch goes on top of the one before, or else, as one that is unrelated, on its own base."""
    latest: Tree | None = None
    for item in patches:
        failure = None
        for found, tree in _candidates(workspace, item, base_spec, latest):
            try:
                result = applied(item, tree)
            except InputError as error:
                failure = failure or error
                continue
            yield item, found, tree, result
            latest = result.tree
            break
        else:
            assert failure
            raise failure


def _candidates(
    workspace: Workspace, item: Patch, base_spec: str | None, latest: Tree | None
) -> Iterator[tuple[Base, Tree]]:
    if item.is_rival:
        latest = None
    if latest:
        yield Base(latest.commit, "the patch before, on top of this commit"), latest
        if base_spec:
            return
    for found in [Base(workspace.resolve(base_spec), "--base")] if base_spec else bases(workspace, item):
        if not (latest and found.why.startswith("HEAD")):
            yield found, Tree(workspace.repository, found.commit, label=found.commit[:11])
