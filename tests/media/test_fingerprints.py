import io

import pytest
from PIL import Image

from dechaff.core.copies import PictureIndex
from dechaff.core.errors import DechaffError
from dechaff.media.decode import decode
from tests.media.drawings import LIGHT, lines, photo, saved, screenshot

LAYOUTS = {
    "dark": screenshot,
    "light": lambda said: screenshot(said, theme=LIGHT),
    "desktop": lambda said: screenshot(said, (1920, 1080)),
    "strip": lambda said: screenshot(said[:1], (700, 90)),
}


def fingerprint(data):
    decoded = decode(data)
    return decoded and decoded[1]


def index_of(picture):
    index = PictureIndex()
    index.add("marked", fingerprint(saved(picture)))
    return index


@pytest.mark.parametrize("layout", [*LAYOUTS, "photo"])
def test_a_picture_is_found_resized_or_recompressed(layout):
    picture = photo(1) if layout == "photo" else LAYOUTS[layout](lines(1))
    index = index_of(picture)
    for kind, scale, quality in [("JPEG", 1, 30), ("JPEG", 0.5, 60), ("WEBP", 0.7, 60)]:
        assert index.match(fingerprint(saved(picture, kind, scale, quality=quality))) == "marked"
    index.remove("marked")
    assert index.match(fingerprint(saved(picture))) is None


@pytest.mark.parametrize("layout", LAYOUTS)
def test_screenshots_with_one_layout_do_not_match(layout):
    index = index_of(LAYOUTS[layout](lines(1)))
    for seed in range(2, 6):
        for said in (lines(seed), lines(seed)[:1] + lines(1)[1:]):
            assert index.match(fingerprint(saved(LAYOUTS[layout](said), "JPEG"))) is None


def test_a_screenshot_is_found_among_many_with_its_layout():
    index = PictureIndex()
    shots = [screenshot(lines(seed, 1), (600, 400)) for seed in range(60)]
    for number, shot in enumerate(shots):
        index.add(str(number), fingerprint(saved(shot, compress_level=1)))
    found = [index.match(fingerprint(saved(shot, "JPEG", 0.8))) for shot in shots]
    assert found == [str(number) for number in range(60)]


@pytest.mark.parametrize(
    "picture",
    [
        Image.new("RGB", (300, 200), "white"),
        Image.new("RGBA", (300, 200)),
        Image.new("RGB", (1, 1)),
        Image.linear_gradient("L"),
    ],
)
def test_a_flat_picture_has_no_fingerprint(picture):
    assert fingerprint(saved(picture)) is None


def test_a_blank_first_frame_hides_nothing():
    shot, file = screenshot(lines(1)), io.BytesIO()
    Image.new("RGB", shot.size).save(file, "GIF", save_all=True, append_images=[shot])
    assert index_of(shot).match(fingerprint(file.getvalue())) == "marked"


def test_a_photo_is_seen_the_way_up_that_its_camera_says():
    exif = Image.Exif()
    exif[0x0112] = 6
    sideways = saved(photo(1).rotate(90, expand=True), "JPEG", exif=exif)
    assert index_of(photo(1)).match(fingerprint(sideways)) == "marked"


def test_too_many_pixels_are_refused():
    with pytest.raises(DechaffError, match="pixels"):
        decode(saved(Image.new("1", (5000, 5000))))


def test_a_fingerprint_of_another_format_matches_nothing():
    index = PictureIndex()
    ours = fingerprint(saved(photo(1)))
    index.add("cut short", ours[:100])
    assert index.match(ours) is None
