"""The call that builds an entry at one commit. A header can put a hand-written helper in the generated one's place."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from nirhist import paths
from nirhist.kinds import Function, Intrinsic, Macro, Opcode
from nirhist.kinds.signature import Signature
lazy from nirhist.extract.declarations import read_header
lazy from nirhist.extract.defaults import index_defaults

# What may be a declaration, so that most names need no parser. A macro can declare a name that was undefined.
_MAY_DECLARE = re.compile(r"^(?:#\s*(?:undef|define)\s+|\w[\w *]*[ *])?(nir_\w+)\b(?= ?[(\n])", re.MULTILINE)


class Builders:
    def __init__(self, texts: Mapping[str, str]) -> None:
        """`texts` has the generator and the builder's headers, by path."""
        self._generator = next((texts[path] for path in paths.BUILDERS if path in texts), "")
        self._headers = {path: texts[path] for path in paths.BUILDER_HEADERS if path in texts}
        self._candidates = {name for text in self._headers.values() for name in _MAY_DECLARE.findall(text)}

    @cached_property
    def _declared(self) -> dict[str, Function | Macro]:
        entries = (entry for path, text in self._headers.items() for entry in read_header(path, text).entries)
        return {entry.name: entry for entry in entries if isinstance(entry, Function | Macro) and entry.parameters}

    def helper(self, entry: Intrinsic | Opcode) -> Function | Macro | None:
        name = f"nir_{entry.name}"
        return self._declared.get(name) if name in self._candidates else None

    def describe(self, entry: Intrinsic | Opcode) -> dict[str, Any]:
        """The fields of a page: the entry with the call that compiles, its helper, and its defaults."""
        helper, generated = self.helper(entry), Signature.of_builder(entry.builder)
        if helper and (entry.builder is None or (generated and generated.function == helper.name)):
            names = [parameter.name or "_" for parameter in (helper.parameters or ())[1:]]
            call = Signature.untyped(helper.name, ["b", *names])._replace(variadic=helper.variadic)
            return {"entry": entry._replace(builder=str(call)), "helper": helper, "defaults": {}}
        if generated and self._is_undefined(generated.function):
            # Where the generator makes two names, the other one is left.
            other = generated._replace(function=f"nir_build_{entry.name}")
            entry = entry._replace(builder=str(other) if "#define nir_build_$" in self._generator else None)
        has_indices = isinstance(entry, Intrinsic) and generated and generated.designators
        defaults = index_defaults(self._generator, entry) if has_indices and isinstance(entry, Intrinsic) else {}
        return {"entry": entry, "helper": helper, "defaults": defaults}

    def _is_undefined(self, name: str) -> bool:
        return name in self._candidates and any(f"#undef {name}\n" in text for text in self._headers.values())
