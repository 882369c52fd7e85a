"""The rules that `[[rewrite]]` adds."""

from nirhist.config import Config
from nirhist.errors import InputError
from nirhist.rewrites.notation import Rule, parse_rule
from nirhist.rewrites.terms import MEMBER
from nirhist.rewrites.vocabulary import token_of


def configured_rules(config: Config) -> dict[str, list[Rule]]:
    """By the word that each is for, in the file's order."""
    rules: dict[str, list[Rule]] = {}
    for name, text in config.rewrite:
        try:
            if text:
                rule = parse_rule(text)
                rules.setdefault(_subject(rule, name), []).append(rule)
        except InputError as error:
            raise InputError(f"{config.path}: [[rewrite]]: {error}") from None
    return rules


def _subject(rule: Rule, name: str) -> str:
    if rule.old.label != MEMBER and "." not in name:
        return rule.old.callee or rule.old.label
    if "." not in name or token_of(name) not in (term.label for term in rule.old.walk()):
        raise InputError(f'`{rule}` is for a field. Say which, with its struct: name = "nir_def.bit_size".')
    return name
