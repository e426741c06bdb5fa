"""The fingerprints that a ruling leaves, and those of earlier rulings that it displaces."""

import hashlib
from collections.abc import Sequence

from dechaff.core import known
from dechaff.core.lesson import NORMAL, text_key
from dechaff.core.reading import read
from dechaff.core.settings import DAY
from dechaff.core.sketch import sketch
from dechaff.service.server import Server
from dechaff.store.marks import StoredMark
from dechaff.store.records import CaseFile, CaseMessage, Status

_TEXTS_PER_CASE = 50


def distinct(file: CaseFile) -> list[CaseMessage]:
    found: dict[str, CaseMessage] = {}
    for message in file.messages:
        found.setdefault(message.key, message)
    return list(found.values())


def marks_of(
    server: Server, file: CaseFile, pictures: Sequence[bytes], at: float
) -> list[StoredMark]:
    """Return the marks of a case's ruling, as made at the given time."""
    case = file.case
    days = server.rules_in(case.channel_id).settings.fingerprint_days
    if not (days and file.messages and case.label and case.resolved_by):
        return []
    if case.status == Status.REMOVED:
        return []
    found: dict[str, tuple[str, bytes, CaseMessage]] = {}
    for message in distinct(file)[:_TEXTS_PER_CASE]:
        outline = sketch(read(message.text, server.rules_in(message.channel_id).links))
        if case.label == NORMAL and message.text and (outline or case.action):
            found[message.key] = known.APPROVAL, b"", message
            if message.parts == ["preview"]:  # posted again, it arrives before its preview
                found[text_key(message.content)] = known.APPROVAL, b"", message
        elif outline:
            found[message.key] = known.TEXT, outline.to_bytes(), message
    kind = known.ILLUSTRATION if found else known.PICTURE
    for fingerprint in pictures:
        key = hashlib.blake2b(fingerprint, digest_size=16).hexdigest()
        found[key] = kind, fingerprint, file.messages[0]
    return [
        StoredMark(
            server.id,
            key,
            kind,
            fingerprint,
            case.label,
            case.id,
            message.author_id,
            message.channel_id,
            case.resolved_by,
            at,
            at + days * DAY,
        )
        for key, (kind, fingerprint, message) in found.items()
    ]


def matched_pictures(file: CaseFile) -> list[str]:
    """Return the keys of the marked pictures that opened a case."""
    return [signal.detail for signal in file.case.signals if signal.check == "picture"]
