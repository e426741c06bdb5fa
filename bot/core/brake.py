"""Notice when the classifier has turned on a server's regulars."""

from dechaff.core.copies import CopyIndex
from dechaff.core.post import Post, Standing
from dechaff.core.reading import read
from dechaff.core.sketch import sketch
from dechaff.core.verdict import Action, Verdict

REGULARS = 5
WINDOW_SECONDS = 600


class Brake:
    def __init__(self) -> None:
        self._deleted: dict[int, Post] = {}

    def forget_author(self, author_id: int) -> None:
        self._deleted.pop(author_id, None)

    def trips(self, post: Post, verdict: Verdict) -> bool:
        """Count a verdict, unless it is a raid's: those are alike, or carry links or contacts."""
        by_words_alone = [signal.check for signal in verdict.signals] == ["classifier"]
        if (
            verdict.action != Action.DELETE
            or post.standing != Standing.REGULAR
            or not by_words_alone
        ):
            return False
        reading = read(post.text)
        if reading.links or any(
            mark.startswith(("contact:", "mention:", "disguise:")) for mark in reading.marks
        ):
            return False
        self._deleted = {
            author: earlier
            for author, earlier in self._deleted.items()
            if post.at - earlier.at < WINDOW_SECONDS
        }
        alike = CopyIndex()
        for earlier in self._deleted.values():
            if earlier.text == post.text:
                return False
            if outline := sketch(read(earlier.text)):
                alike.add(str(earlier.id), outline)
        if (outline := sketch(reading)) and alike.match(outline):
            return False
        self._deleted[post.author_id] = post
        if len(self._deleted) < REGULARS:
            return False
        self._deleted.clear()
        return True
