"""The one error that is shown to people as it is, without a traceback."""


class DechaffError(Exception):
    """Something a user can mend. The message names the cause."""


class Phrase(str):
    """English that remembers its template and values, so that it can be translated later."""

    template: str
    values: dict[str, object]

    def __str__(self) -> str:
        return self  # so that `str(error)` is still a phrase


def phrase(template: str, /, **values: object) -> Phrase:
    """Word an error that people can meet in Discord. Values may be phrases too."""
    worded = Phrase(template.format(**values))
    worded.template, worded.values = template, values
    return worded
