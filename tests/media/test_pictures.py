import asyncio
from pathlib import Path

import psutil
import pytest
from PIL import Image, ImageDraw, ImageFont

from dechaff.core.post import Attachment
from dechaff.media import Pictures, Seen
from dechaff.media.child import Child
from dechaff.media.ocr import ocr_installed
from dechaff.media.pictures import MAX_PICTURE_BYTES, MAX_WAITING
from tests.media.drawings import photo, saved

CHINESE_FONT = Path("/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc")
HAS_CHINESE_FONT = CHINESE_FONT.exists()
FILES = {
    "photo.png": saved(photo(1, (200, 150))),
    "cut.png": saved(photo(2, (200, 150)))[:500],
    "words.png": b"not a picture",
    "blank.png": saved(Image.new("RGB", (50, 50))),
    "note.txt": "\ufeff加微信 now".encode(),
}


def attached(*names):
    return [Attachment(name, name, 0, name.endswith("png"), name.endswith("txt")) for name in names]


async def fetch(url, max_bytes):
    return FILES.get(url)


def workers():
    return [
        child for child in psutil.Process().children() if "dechaff.media.worker" in child.cmdline()
    ]


@pytest.fixture
async def pictures():
    pictures = Pictures(fetch, ocr=False)
    yield pictures
    await pictures.close()
    assert not workers()


async def test_unreadable_parts_are_counted_and_stop_nothing(pictures):
    huge = Attachment("huge.png", "blank.png#", MAX_PICTURE_BYTES + 1, is_picture=True)
    files = attached("cut.png", "words.png", "gone.png", "blank.png", "photo.png", "note.txt")
    seen = await pictures.look([huge, *files])
    assert (len(seen.fingerprints), seen.text, pictures.unreadable) == (1, "加微信 now", 4)


async def test_the_riskiest_come_first_the_safest_are_shed_and_no_task_stays(pictures):
    tasks, served = asyncio.all_tasks(), []
    for risk in range(MAX_WAITING + 20):
        pictures.submit(attached("note.txt"), risk, lambda _, risk=risk: served.append(risk))
    assert (pictures.waiting, pictures.shed, served) == (MAX_WAITING, 20, [])
    await asyncio.gather(*asyncio.all_tasks() - tasks)
    assert served == [*range(MAX_WAITING + 19, 19, -1)]
    assert pictures.waiting == 0


async def test_a_failing_callback_stops_nothing_and_logs_no_text(pictures, caplog):
    def fail(seen):
        raise ValueError(seen.text)

    done = asyncio.Queue()
    for _ in range(10):
        pictures.submit(attached("note.txt"), 1, fail)
    pictures.submit(attached("note.txt"), 0, done.put_nowait)
    assert await done.get() == Seen((), "加微信 now")
    assert "ValueError" in caplog.text
    assert "加微信" not in caplog.text


async def test_it_recovers_when_the_decoder_dies(pictures):
    before = await pictures.look(attached("photo.png"))
    (worker,) = workers()
    worker.kill()
    await pictures.look(attached("photo.png"))
    assert await pictures.look(attached("photo.png")) == before


async def test_nothing_starts_after_closing(pictures):
    await pictures.close()
    assert await pictures.look(attached("photo.png")) == Seen()


async def test_a_decoder_that_overruns_is_ended():
    child = Child("fingerprint", seconds=0.001)
    with pytest.raises(TimeoutError):
        await child.ask(FILES["photo.png"])
    await child.close()
    assert not workers()


@pytest.mark.skipif(not ocr_installed(), reason="needs the ocr extra")
@pytest.mark.parametrize("text", ["Claim your free gift today", "加微信领取红包"])
async def test_text_follows_the_fingerprints_and_is_then_remembered(text, monkeypatch):
    if not (text.isascii() or HAS_CHINESE_FONT):
        pytest.skip("needs a Chinese font")
    font = ImageFont.load_default(32) if text.isascii() else ImageFont.truetype(CHINESE_FONT, 32)
    poster = Image.new("RGB", (500, 250), "white")
    ImageDraw.Draw(poster).text((30, 100), text, "black", font)
    monkeypatch.setitem(FILES, "poster.png", saved(poster))
    pictures, done = Pictures(fetch, ocr=True), asyncio.Queue()
    try:
        async with asyncio.timeout(60):
            pictures.submit(attached("poster.png"), 0, done.put_nowait)
            first, second = await done.get(), await done.get()
            pictures.submit(attached("poster.png"), 0, done.put_nowait)
            assert await done.get() == second == Seen(first.fingerprints, text)
    finally:
        await pictures.close()
    assert first.fingerprints
    assert not first.text
