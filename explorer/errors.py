"""Errors whose message is meant for the user, and is shown without a traceback."""

from models.errors import ModelError


class UserError(Exception):
    """A mistake or a situation that the user can mend. The message is one line and names the cause."""


EXPECTED_ERRORS = (UserError, ModelError, OSError)
