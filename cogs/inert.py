"""Members' text as plain text: no pings, live links or markup."""

import re
from collections.abc import Iterable

_UNSEEN = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_BLANK_LINES = re.compile(r"\s*\n\s*")
# Discord makes links of scheme://..., of www...., of discord.gg/... and of e-mail addresses.
_LINKING = re.compile(r":(?=//)|(?<=www)\.|\.(?=[a-z]{2,24}[/\\])", re.IGNORECASE)
_MARKUP = re.compile(r"[\\*_~`|<>\[\]#]|^-|(?<=\d)\.(?= )", re.MULTILINE)
_MAX_LINES = 12


def inert(text: str, limit: int = 1000, marked: Iterable[str] = ()) -> str:
    """Return at most `limit` characters that show the text, with the `marked` words in bold."""
    lines = _BLANK_LINES.split(_UNSEEN.sub("", text[: 4 * limit]).strip())
    source = "\n".join([*lines[: _MAX_LINES - 1], " ".join(lines[_MAX_LINES - 1 :])]).strip()
    words = sorted({word for word in marked if word.strip()}, key=len, reverse=True)
    shown, keep = _escaped(source, words), len(source)
    while len(shown) > limit:
        keep = max(0, min(keep - 1, keep * (limit - 1) // len(shown)))
        shown = _escaped(source[:keep], words) + "…"
    return shown


def inert_line(text: str, limit: int = 100) -> str:
    return inert(" ".join(text.split()), limit)


def _escaped(text: str, words: list[str]) -> str:
    text = _LINKING.sub(r"[\g<0>]", text)
    if not words:
        return _escape(text)
    # Runs of words are marked as one, since two bold spans that touch do not render.
    word = "|".join(
        rf"(?<![a-z0-9]){re.escape(word)}(?![a-z0-9])" if word.isascii() else re.escape(word)
        for word in words
    )
    pieces = re.split(f"((?:{word})+)", text, flags=re.IGNORECASE)
    return "".join(
        f"**{_escape(piece)}**" if index % 2 else _escape(piece)
        for index, piece in enumerate(pieces)
    )


def _escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text).replace("@", "@\u200b")
