"""Running every rule on the change from one tree to another, and keeping only what it introduces."""

from nirhist.check.absent_indices import newly_absent_indices
from nirhist.check.api_changes import new_api_faults
from nirhist.check.causes import Causes
from nirhist.check.code_rules import CodeRules
from nirhist.check.codebases import codebase_at
from nirhist.check.comparison import Comparison
from nirhist.check.events import api_events
from nirhist.check.explaining import described, explained
from nirhist.check.faults import Fault, introduced
from nirhist.check.findings import Finding
from nirhist.check.reordered_sources import left_in_the_old_order
from nirhist.check.table_rules import table_findings
from nirhist.config import Config
from nirhist.git.trees import Tree
from nirhist.kinds import API_KINDS
from nirhist.queries.snapshots import Snapshots
from nirhist.scan.mentions import DESIGNATOR, without_variant
from nirhist.scan.spellings import spellings_of


def review(
    snapshots: Snapshots, base: Tree, head: Tree, causes: Causes, config: Config, message: str = ""
) -> list[Finding]:
    """`causes` has the events of the tables. `message` is that of a patch."""
    before, after = (codebase_at(snapshots, tree, config) for tree in (base, head))
    before.share_files(after)
    comparison = Comparison(before, after, causes.events, config)
    rules = CodeRules(before, after, causes, rewritten=set(comparison.changed))
    faults = rules.confirmed([*_new_faults(comparison, rules), *new_api_faults(comparison)])
    if before.headers != after.headers and any(fault.key[0] in API_KINDS for fault in faults):
        causes.learn(api_events(snapshots, before, after, config, message))
    faults = [*explained(faults, causes), *newly_absent_indices(comparison), *left_in_the_old_order(comparison)]
    return [
        *table_findings(snapshots, comparison.events, before.table, after),
        *(described(fault, causes) for fault in faults),
    ]


def _new_faults(comparison: Comparison, rules: CodeRules) -> list[Fault]:
    before, after = comparison.before, comparison.after
    faults: list[Fault] = []
    for file in map(after.file, comparison.changed):
        faults += rules.faults(file, [*comparison.in_question(file), *comparison.borrowed(after, file)])
    for file in map(after.file, comparison.others):
        faults += rules.faults(file, [*file.mentions_of(comparison.affected), *comparison.borrowed(after, file)])
    if not faults:
        return []
    words = frozenset(without_variant(fault.mention.word) for fault in faults if fault.mention.role != DESIGNATOR)
    words |= spellings_of(fault.user for fault in faults if fault.user)
    old_rules, earlier = CodeRules(before, before, None), list[Fault]()
    for file in map(before.file, sorted({*comparison.changed, *(fault.file.path for fault in faults)})):
        earlier += old_rules.faults(file, [*file.mentions_of(words), *comparison.borrowed(before, file)])
    return introduced(faults, earlier)
