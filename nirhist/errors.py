"""What can go wrong. Every message names the cause and, where there is one, the next step."""


class NirhistError(Exception):
    """The job could not be done. The command line prints the message and exits 2."""


class GitError(NirhistError):
    """git is missing, or refused a request."""


class NoRepositoryError(GitError):
    """The folder is not inside a git repository."""


class DatabaseError(NirhistError):
    """The database is damaged, foreign, locked or from a newer release."""


class NotFoundError(NirhistError):
    """A revision, a name or the table itself does not exist."""


class UnreadableError(NirhistError):
    """Source text that cannot be parsed or evaluated."""


class InputError(NirhistError):
    """An argument, a configuration file or a patch is not usable."""
