"""Failures that are not the user's mistake, and one message for any error."""

import errno

from tuitopic.api import InputError

CRASH_PREFIX = "Fatal Python error: "  # as faulthandler writes it

DISK_FIXES = {
    errno.ENOSPC: " Free some space and try again.",
    errno.EDQUOT: " Free some space and try again.",
    errno.EFBIG: " Raise the limit on a file's size, or use another disk.",
    errno.EACCES: " Check its permissions.",
    errno.EROFS: " Use a folder that you can write to.",
}


class Failure(Exception):
    """Something went wrong, and the message says what. Shown with no traceback."""


def is_users_mistake(error: BaseException) -> bool:
    """A folder that may not be written to is one, and a full disk is not."""
    return isinstance(error, InputError | PermissionError) or getattr(error, "errno", None) == errno.EROFS


def explain(error: BaseException) -> str:
    """One message for any error that ends a run or a command."""
    if isinstance(error, InputError | Failure):
        return str(error)
    if isinstance(error, MemoryError):
        return "Out of memory. Close other programs, or use fewer documents or terms."
    if isinstance(error, OSError) and error.strerror:
        place = f"{error.filename}: " if error.filename else ""
        return f"{place}{error.strerror}.{DISK_FIXES.get(error.errno or 0, '')}"
    return f"{type(error).__name__}: {error}"


def sendable(error: BaseException) -> Exception:
    """The same message in an error that another process can unpickle, whichever class it came from."""
    return (InputError if is_users_mistake(error) else Failure)(explain(error))
