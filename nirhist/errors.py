"""What can go wrong. Every message names the cause and, where there is one, the next step."""

from collections.abc import Collection, Iterable
lazy from difflib import get_close_matches


class NirhistError(Exception):
    """The job could not be done. The command line prints the message and exits 2."""


class GitError(NirhistError):
    """git is missing, or refused a request."""


class NoRepositoryError(GitError):
    """The folder is not inside a git repository."""


class FetchError(GitError):
    """A partial clone lacks files, and its remote did not supply them."""


class DatabaseError(NirhistError):
    """The database is damaged, foreign, locked or from a newer release."""


class NotFoundError(NirhistError):
    """A revision, a name or the table itself does not exist."""


class UnreadableError(NirhistError):
    """Source text that cannot be parsed or evaluated."""


class SandboxError(NirhistError):
    """The sandbox did not start, or died. That says nothing about the table, so it is never stored."""


class InputError(NirhistError):
    """An argument, a configuration file or a patch is not usable."""


def did_you_mean(typed: str, choices: Iterable[str]) -> str:
    """A sentence with the close matches, or nothing."""
    if not typed:
        return ""
    by_lower = {choice.lower(): choice for choice in choices}
    close = get_close_matches(typed.lower()[:200], by_lower, n=4, cutoff=0.65)
    close += sorted((name for name in by_lower if typed.lower() in name and name not in close), key=len)[:3]
    return f" Did you mean {', '.join(by_lower[name] for name in close[:5])}?" if close else ""


def one_of(value: str, choices: Collection[str], what: str) -> str:
    if value not in choices:
        hint = did_you_mean(value, choices) or f" Choose from: {', '.join(choices)}."
        raise InputError(f"unknown {what}: {value!r}.{hint}")
    return value
