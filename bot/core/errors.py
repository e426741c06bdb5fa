"""The one error that is shown to people as it is, without a traceback."""


class DechaffError(Exception):
    """Something a user can mend. The message names the cause."""
