"""The error that users see as a line of text rather than a traceback."""


class UserError(ValueError):
    """Something the user can put right. The message names the cause."""


class Diverged(UserError):
    """A loss or a score is not finite."""


def describe(error: Exception) -> str:
    """One or two lines on a `UserError`, or on a file that could not be read or written."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)
