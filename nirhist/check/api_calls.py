"""`call-arguments`: a call or a callback does not fit the C API."""

from collections.abc import Iterator, Sequence

from nirhist.c.scopes import UNKNOWN, CType, parse_type
from nirhist.check.faults import Fault
from nirhist.kinds import Function, Macro, Type
from nirhist.kinds.declared import declaration, parameter_list
from nirhist.kinds.signature import Parameter
from nirhist.model import Key, key_of
from nirhist.scan.api import Api
from nirhist.scan.calls import Given, arguments_for, may_be_several
from nirhist.scan.codebase import Codebase
from nirhist.scan.mentions import Mention
from nirhist.scan.source import SourceFile
from nirhist.scan.types import Types, is_number

_NULL = ("0", "NULL", "nullptr", "false")


class Calls:
    """Those of one file."""

    def __init__(self, file: SourceFile, home: Codebase, types: Types, earlier: Api, target: Api) -> None:
        self._file, self._home, self._types, self._earlier, self._target = file, home, types, earlier, target

    def faults(self, mention: Mention) -> Iterator[Fault]:
        entry = self._target.callable(mention.word)
        if entry is None or entry.parameters is None:
            return
        given = arguments_for(mention, self._file, self._home)
        misfit = None if given is None else self._misfit(entry, entry.parameters, given)
        if misfit and not self._may_mean_another(mention):
            detail, user = misfit
            yield Fault("call-arguments", key_of(entry), self._file, mention, f"{mention.word}: {detail}", user=user)

    def assigned_callback(self, mention: Mention, field_type: str, value: str) -> Iterator[Fault]:
        if misfit := self._callback_misfit(value, field_type, mention.start):
            yield Fault("call-arguments", misfit[1], self._file, mention, f"{mention.word}: {misfit[0]}")

    def _misfit(
        self, entry: Function | Macro, parameters: Sequence[Parameter], given: list[Given]
    ) -> tuple[str, Key | None] | None:
        """What is wrong, and the callback's type if it is that."""
        was = self._earlier.callable(entry.name)
        if len(given) < len(parameters) or (len(given) > len(parameters) and not entry.variadic):
            if any(may_be_several(argument, self._file, self._home) for argument in given):
                return None
            count = "1 argument" if len(given) == 1 else f"{len(given)} arguments"
            return f"it is given {count}, but {_signatures(was, entry)}", None
        for number, (argument, parameter) in enumerate(zip(given, parameters, strict=False)):
            if parameter.type is None or argument.span is None or argument.text in _NULL:
                continue
            if misfit := self._callback_misfit(argument.text, parameter.type, argument.span.start):
                return misfit
            type_ = self._types.of(*argument.span)
            if not type_.name and self._home.api is not self._target:
                type_ = _parameter_type(was, number, len(parameters))
            if self._clash(type_, parse_type(parameter.type)):
                return f"argument {number + 1} has the wrong type for it. It {_signatures(was, entry)}", None
        return None

    def _callback_misfit(self, name: str, type_name: str, position: int) -> tuple[str, Key] | None:
        expected = self._target.types.get(parse_type(type_name).name)
        if not expected or expected.parameters is None or expected.variadic:
            return None
        own = self._types.parameters(name.removeprefix("&"), position)
        wanted = [parse_type(parameter.type or "") for parameter in expected.parameters]
        if own is None or (len(own) == len(wanted) and not any(map(self._clash, own, wanted, strict=True))):
            return None
        signatures = _signatures(self._earlier.types.get(expected.name), expected)
        return f"the callback {name} does not fit {expected.name}, which {signatures}", key_of(expected)

    def _clash(self, given: CType, wanted: CType) -> bool:
        """Whether both are known, and C does not turn one into the other."""
        sorts = {self._sort(given), self._sort(wanted)}
        if None in sorts or (given.depth and wanted == CType("bool")):
            return False
        if bool(given.depth) != bool(wanted.depth):
            return True
        return "void" not in sorts and len(sorts) > 1

    def _sort(self, type_: CType) -> str | None:
        """A struct's name, `number` or `void`."""
        entry = None if type_.body else self._target.types.get(type_.name)
        if entry and entry.type in ("struct", "union"):
            return entry.name
        if is_number(type_.name) or (entry and entry.type == "enum"):
            return "number"
        return "void" if type_.name == "void" else None

    def _may_mean_another(self, mention: Mention) -> bool:
        """Whether this is its declaration, or means a variable, a macro or an overload of that name."""
        word, file, home = mention.word, self._file, self._home
        own = self._types.binding(word, mention.start)
        if own and (own.position == mention.start or file.path not in home.headers):
            return True
        definers = [other for other in home.visible_with(word, file) if other.definition(word, mention.start)]
        if any(other.path not in home.headers for other in definers):
            return True
        return sum(len(other.scopes.bindings(word)) for other in definers) > 1 and file.is_cpp


def _parameter_type(entry: Function | Macro | None, number: int, count: int) -> CType:
    """What code that was written for an entry must have given it."""
    if entry is None or entry.parameters is None or len(entry.parameters) != count:
        return UNKNOWN
    type_ = parse_type(entry.parameters[number].type or "")
    return UNKNOWN if type_.name == "bool" else type_


def _signatures(was: Function | Macro | Type | None, now: Function | Macro | Type) -> str:
    old, new = (entry and _signature(entry) for entry in (was, now))
    return f"was {old} and is now {new}" if old and old != new else f"is {new}"


def _signature(entry: Function | Macro | Type) -> str:
    return declaration("", entry.name + parameter_list(entry.parameters or (), entry.variadic))
