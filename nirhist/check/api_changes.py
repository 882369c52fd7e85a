"""What a change brings about in the use of the C API. Only the headers of its two ends are read."""

import re
from collections.abc import Iterator
from functools import cache, cached_property

from nirhist.check.api_rules import ApiRules
from nirhist.check.comparison import Comparison
from nirhist.check.faults import Fault, introduced
from nirhist.scan.identifiers import identifiers, identifiers_on, may_use_the_api, sees_the_api
from nirhist.scan.mentions import CALL, MEMBER, Mention
from nirhist.scan.prefixes import NAMESPACES
from nirhist.scan.source import SourceFile

_CENTRAL_TYPE = "nir_shader"
_FAMILY = re.compile(r"[A-Za-z]+_[A-Za-z]+_")


def new_api_faults(comparison: Comparison) -> list[Fault]:
    return _ApiChange(comparison).faults()


class _ApiChange:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison, self._before, self._after = comparison, comparison.before, comparison.after
        self._was_in_a_header = cache(self._searched_history)

    def faults(self) -> list[Fault]:
        comparison, before, after = self._comparison, self._before, self._after
        changed = [file for file in map(after.file, comparison.changed) if sees_the_api(file.path)]
        others = [after.file(path) for path in comparison.others if sees_the_api(path) and comparison.api_words]
        written = {file: self._written(file) for file in changed if may_use_the_api(file)}
        if not comparison.api_words and not any(written.values()):
            return []
        rules = ApiRules(after, after, before.api)
        faults: list[Fault] = []
        for file in (*changed, *others):
            faults += rules.faults(file, {*identifiers(file, comparison.api_words), *written.get(file, ())})
        faults = list(filter(self._stands, [*faults, *self._undeclared(written, rules)]))
        if not faults:
            return []
        words = frozenset(fault.mention.word for fault in faults)
        old_rules, earlier = ApiRules(before, before, before.api), list[Fault]()
        for file in map(before.file, sorted({fault.file.path for fault in faults}.union(f.path for f in changed))):
            earlier += old_rules.faults(file, identifiers(file, words))
        return introduced(sorted(faults, key=lambda fault: (fault.file.path, fault.mention.start)), earlier)

    def _stands(self, fault: Fault) -> bool:
        after, word = self._after, fault.mention.word
        if fault.rule == "field-unsure":  # a change that takes a field away has dealt with most of its users
            return not any(file.scopes.has_member(word) for file in self._own_files_with(word, fault.file))
        if fault.rule != "stale-name" or self._before.api.table.get(fault.key):
            return True
        # Neither end has it. That proves a mistake where all of NIR is in view, or where NIR once had the word.
        shader = after.api.types.get(_CENTRAL_TYPE)
        return bool(shader and after.includes(fault.file, shader.header)) or self._was_in_a_header(word)

    def _own_files_with(self, word: str, user: SourceFile) -> Iterator[SourceFile]:
        return (file for file in self._after.visible_with(word, user) if file.path not in self._after.headers)

    def _searched_history(self, word: str) -> bool:
        tree, search = self._before.tree, ("log", "-1", "--format=%H", "--no-textconv", "--no-renames", f"-S{word}")
        return bool(tree.repository.ask(*search, tree.commit, "--", *self._before.headers))

    def _written(self, file: SourceFile) -> list[Mention]:
        """The words on new lines, and the calls that have an argument on one."""
        lines = self._comparison.new_lines(file)
        return [
            mention for mention in identifiers_on(file, file.lines_leading_to(lines)) if file.touches(mention, lines)
        ]

    def _undeclared(self, written: dict[SourceFile, list[Mention]], rules: ApiRules) -> Iterator[Fault]:
        """Names that look like NIR's and that neither end has, as in a branch that is merged late."""
        after = self._after
        suspects = [
            (file, mention)
            for file, mentions in written.items()
            for mention in mentions
            if self._is_new_and_like_the_api(file, mention) and rules.needs_a_declaration(file, mention)
        ]
        suspects = [(file, m) for file, m in suspects if not any(other.definition(m.word) for other in written)]
        # The tree may make a name in ways that are not followed. Then another file spells it, or its beginning.
        words = frozenset(stem for _, mention in suspects for stem in _stems(mention.word))
        elsewhere = [after.file(path) for path in after.files_naming(words)] if words else []
        spelled = {word for file in elsewhere if file not in written for word in words if file.spells(word)}
        for file, mention in suspects:
            if spelled.isdisjoint(_stems(mention.word)):
                kind = "macro" if mention.word.isupper() else "function" if mention.role == CALL else "type"
                yield Fault("stale-name", (kind, mention.word), file, mention)

    def _is_new_and_like_the_api(self, file: SourceFile, mention: Mention) -> bool:
        word = mention.word
        family = _FAMILY.match(word)
        if mention.role == MEMBER or not (word.startswith(NAMESPACES) or (family and family[0] in self._families)):
            return False
        if any(end.api.named(word) or word in end.api.unreadable for end in (self._before, self._after)):
            return False
        return not any(self._before.file(path).spells(word) for path in (file.path, *self._deleted))

    @cached_property
    def _deleted(self) -> list[str]:
        """A file that only moves brings no new word."""
        return [path for path in self._comparison.changed if not self._after.file(path).text]

    @cached_property
    def _families(self) -> set[str]:
        """The first two words of names, such as `glsl_get_`."""
        names = (entry.name for entry in self._after.api.table.entries() if entry.kind != "field")
        return {family[0] for family in map(_FAMILY.match, names) if family}


def _stems(word: str) -> list[str]:
    """The word, and what a generator may have put an ending onto. The first part alone is all of NIR's."""
    return [word, *(word[: underscore.end()] for underscore in list(re.finditer("_", word))[1:])]
