"""Failures that are not the user's mistake, and one message for any error."""

import errno

from tuitopic.api import InputError


class Failure(Exception):
    """Something went wrong, and the message says what. Shown with no traceback."""


def explain(error: BaseException) -> str:
    """One message for any error that ends a run or a command."""
    if isinstance(error, InputError | Failure):
        return str(error)
    if isinstance(error, MemoryError):
        return "Out of memory. Close other programs, or use fewer documents or terms."
    if isinstance(error, OSError) and error.strerror:
        fixes = {
            errno.ENOSPC: " Free some space and try again.",
            errno.EDQUOT: " Free some space and try again.",
            errno.EACCES: " Check its permissions.",
            errno.EROFS: " Copy the project to a folder that you can write to.",
        }
        place = f"{error.filename}: " if error.filename else ""
        return f"{place}{error.strerror}.{fixes.get(error.errno or 0, '')}"
    return f"{type(error).__name__}: {error}"
