"""Errors whose message is meant for the user, and is shown without a traceback."""

import errno

from models.errors import ModelError


class UserError(Exception):
    """A mistake or a situation that the user can mend. The message is one line and names the cause."""


EXPECTED_ERRORS = (UserError, ModelError, OSError)

DISK_FULL = "The disk is full. What was finished is kept: free some space and try again."


def explained(error: Exception | str) -> str:
    is_full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
    return DISK_FULL if is_full else str(error)
