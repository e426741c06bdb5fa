"""Generated pictures: chat screenshots, photo-like scenes, and what sharing does to them."""

import io
import random

import numpy as np
from PIL import Image, ImageDraw, ImageFont

WORDS = """the match starts at nine so bring snacks and a spare cable because mine broke while we
were moving boxes upstairs yesterday nobody expected rain during practice though coach said
otherwise"""
DARK, LIGHT = ((49, 51, 56), (219, 222, 225)), ((255, 255, 255), (49, 51, 56))


def lines(seed, count=8):
    rng = random.Random(seed)
    return [" ".join(rng.choices(WORDS.split(), k=rng.randint(4, 9))) for _ in range(count)]


def screenshot(messages, size=(900, 600), theme=DARK, text_size=16):
    """A chat window whose sidebar, avatars, names and times never change."""
    background, ink = theme
    picture = Image.new("RGB", size, background)
    draw = ImageDraw.Draw(picture)
    font = ImageFont.load_default(text_size)
    draw.rectangle((0, 0, 180, size[1]), fill=(43, 45, 49))
    for row, name in enumerate(["rules", "general", "help", "memes", "clips"]):
        draw.text((20, 40 + 32 * row), f"# {name}", (148, 155, 164), font)
    for row, message in enumerate(messages):
        top = 24 + 4 * text_size * row
        colour = [(88, 101, 242), (235, 69, 158)][row % 2]
        draw.ellipse((200, top, 240, top + 40), fill=colour)
        draw.text((256, top), f"member{row % 2}   Today at 12:0{row % 10}", colour, font)
        draw.text((256, top + 1.4 * text_size), message, ink, font)
    return picture


def photo(seed, size=(800, 600)):
    """Blotches at every scale, as in a natural scene."""
    rng = np.random.default_rng(seed)
    picture = Image.new("RGB", size, "grey")
    for cells, weight in ((3, 1.0), (8, 0.4), (30, 0.25), (200, 0.1)):
        noise = Image.fromarray(rng.integers(0, 256, (cells, cells, 3), dtype=np.uint8))
        picture = Image.blend(picture, noise.resize(size, Image.Resampling.BICUBIC), weight)
    return picture


def saved(picture, kind="PNG", scale=1.0, resample=Image.Resampling.LANCZOS, **options):
    size = (round(picture.width * scale), round(picture.height * scale))
    file = io.BytesIO()
    picture.resize(size, resample).save(file, kind, **options)
    return file.getvalue()
