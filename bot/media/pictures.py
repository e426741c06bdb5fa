"""Look at a message's attachments without keeping anything else waiting."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from dechaff.core.errors import DechaffError
from dechaff.core.post import Attachment
from dechaff.media.child import Child
from dechaff.media.ocr import ocr_installed
from dechaff.media.triage import Triage

MAX_ATTACHMENTS = 10
MAX_PICTURE_BYTES = 10 * 2**20
MAX_TEXT_BYTES = 64 * 2**10
MAX_TEXT_CHARACTERS = 8_000
MAX_WAITING = 500
MAX_WAITING_FOR_OCR = 50
_MAX_HELD_BYTES = 2**20  # of one message; the rest is fetched again when OCR is ready for it
_WORKERS = 4
_DECODE_SECONDS, _OCR_SECONDS = 10, 60
_CACHED_TEXTS = 256

Fetch = Callable[[str, int], Awaitable[bytes | None]]
_Result = TypeVar("_Result")


class Seen(NamedTuple):
    fingerprints: tuple[bytes, ...] = ()
    text: str = ""


class _Picture(NamedTuple):
    fingerprint: bytes
    file: Attachment
    data: bytes


class Pictures:
    def __init__(self, fetch: Fetch, ocr: bool) -> None:
        self.unreadable = 0
        self._fetch = fetch
        self._ocr = ocr and ocr_installed()
        self._texts: dict[bytes, str] = {}
        self._looks = Triage(_WORKERS, MAX_WAITING)
        self._reads = Triage(1, MAX_WAITING_FOR_OCR)
        self._decoder = Child("fingerprint", _DECODE_SECONDS)
        self._reader = Child("text", _OCR_SECONDS)

    @property
    def waiting(self) -> int:
        return len(self._looks) + len(self._reads)

    @property
    def shed(self) -> int:
        """Messages that a full queue left without fingerprints or without OCR."""
        return self._looks.shed + self._reads.shed

    def submit(
        self, attachments: Sequence[Attachment], risk: float, done: Callable[[Seen], None]
    ) -> None:
        """Queue a message. `done` is called again, with all that was seen, if OCR adds text."""
        if any(file.is_picture or file.is_text for file in attachments):
            self._looks.put(risk, partial(self._serve, attachments, risk, done))

    async def look(self, attachments: Sequence[Attachment]) -> Seen:
        """Look now, ahead of the queue."""
        pictures, texts = await self._open(attachments)
        await self._read(pictures)
        return self._seen(pictures, texts)

    async def close(self) -> None:
        await self._looks.close()
        await self._reads.close()
        await self._decoder.close()
        await self._reader.close()

    async def _serve(
        self, attachments: Sequence[Attachment], risk: float, done: Callable[[Seen], None]
    ) -> None:
        pictures, texts = await self._open(attachments)
        first = self._seen(pictures, texts)

        async def read() -> None:
            await self._read(pictures)
            if (second := self._seen(pictures, texts)) != first:
                done(second)

        if self._ocr and any(picture.fingerprint not in self._texts for picture in pictures):
            self._reads.put(risk, read)
        done(first)

    async def _open(self, attachments: Sequence[Attachment]) -> tuple[list[_Picture], list[str]]:
        files = [*{file.url: file for file in attachments}.values()]
        pictures: list[_Picture] = []
        for file in [file for file in files if file.is_picture][:MAX_ATTACHMENTS]:
            room = _MAX_HELD_BYTES - sum(len(picture.data) for picture in pictures)
            if picture := await self._attempt(self._open_picture(file, room)):
                pictures.append(picture)
        texts: list[str] = []
        for file in [file for file in files if file.is_text][:MAX_ATTACHMENTS]:
            if data := await self._attempt(self._download(file, MAX_TEXT_BYTES)):
                texts.append(data.decode("utf-8-sig", "replace")[:MAX_TEXT_CHARACTERS])
        return pictures, texts

    async def _open_picture(self, file: Attachment, room: int) -> _Picture | None:
        data = await self._download(file, MAX_PICTURE_BYTES)
        found = await self._decoder.ask(data)
        return _Picture(found, file, data if len(data) <= room else b"") if found else None

    async def _download(self, file: Attachment, max_bytes: int) -> bytes:
        data = await self._fetch(file.url, max_bytes) if file.size <= max_bytes else None
        if not data:
            raise DechaffError("the file is gone, empty or too large")
        return data

    async def _read(self, pictures: Sequence[_Picture]) -> None:
        for picture in pictures:
            if self._ocr and picture.fingerprint not in self._texts:
                await self._attempt(self._read_one(picture))

    async def _read_one(self, picture: _Picture) -> None:
        data = picture.data or await self._download(picture.file, MAX_PICTURE_BYTES)
        text = (await self._reader.ask(data)).decode()
        self._texts[picture.fingerprint] = text[:MAX_TEXT_CHARACTERS]
        if len(self._texts) > _CACHED_TEXTS:
            del self._texts[next(iter(self._texts))]

    async def _attempt(self, part: Awaitable[_Result]) -> _Result | None:
        try:
            return await part
        except Exception:  # one bad part must not stop the rest
            self.unreadable += 1
            return None

    def _seen(self, pictures: Sequence[_Picture], texts: Sequence[str]) -> Seen:
        fingerprints = tuple(dict.fromkeys(picture.fingerprint for picture in pictures))
        parts = [part for part in (*map(self._texts.get, fingerprints), *texts) if part]
        # An equal share each, so that one long file cannot push the others out.
        share = MAX_TEXT_CHARACTERS // max(len(parts), 1)
        return Seen(fingerprints, "\n".join(part[:share] for part in parts))
