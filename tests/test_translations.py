"""The catalogues hold exactly what the source and the command tree say."""

import ast
import re
from functools import cache
from pathlib import Path
from string import Formatter

import discord
import pytest
from babel.messages.extract import extract_from_file
from babel.messages.pofile import escape, read_po
from discord import app_commands
from opencc import OpenCC

from dechaff.cogs import commands, wording
from dechaff.cogs.translator import Translator, key_of
from dechaff.config import parse_setting, setting_key
from dechaff.core.errors import DechaffError
from dechaff.core.lesson import category_name
from dechaff.lesson_files import read_lessons
from dechaff.locales import CATALOGUES, translator

REPO = Path(__file__).parents[1]
SOURCES = sorted([*(REPO / "bot").rglob("*.py"), *(REPO / "cogs").rglob("*.py")])
MARKERS = dict.fromkeys(["t", "N_", "phrase"])
HAN = re.compile("[\u4e00-\u9fff]")
SAME_IN_CHINESE = {"dechaff", "JSON Lines"}
MENTION = re.compile(r"/dechaff ([\w-]+)")

each_locale = pytest.mark.parametrize("locale", CATALOGUES)


@cache
def extracted():
    return {
        message
        for path in SOURCES
        for _, message, _, _ in extract_from_file("python", path, MARKERS)
    }


@cache
def catalogue(locale):
    with (REPO / "bot/locales" / CATALOGUES[locale]).open("rb") as source:
        entries = [entry for entry in read_po(source, abort_invalid=True) if entry.id]
    return {(entry.context, entry.id): "" if entry.fuzzy else entry.string for entry in entries}


def command_tree():
    tree = app_commands.CommandTree(discord.Client(intents=discord.Intents.none()))
    commands.register(tree)
    return tree


async def payloads(tree, by=None):
    by = by or Translator(tree)
    return [await command.get_translated_payload(tree, by) for command in tree.get_commands()]


async def needed():
    keys = {(None, message) for message in extracted()}

    class Recorder(app_commands.Translator):
        async def translate(self, string, locale, context):
            keys.add(key_of(string.message, context))

    await payloads(command_tree(), Recorder())
    return keys


def as_entries(keys):
    return "\n\n".join(
        (f"msgctxt {escape(context)}\n" if context else "") + f'msgid {escape(english)}\nmsgstr ""'
        for context, english in sorted(keys, key=str)
    )


def placeholders(text):
    return {tuple(field) for _, *field in Formatter().parse(text) if field[0] is not None}


def children(part):
    return part.get("options") or part.get("choices") or []


def parts(siblings):
    for part in siblings:
        yield part
        yield from parts(children(part))


def local(part, field, locale):
    return part[f"{field}_localizations"][locale]


@each_locale
async def test_nothing_is_missing_or_stale(locale):
    wanted, held, name = await needed(), catalogue(locale).keys(), CATALOGUES[locale]
    report = [
        f"{advice} bot/locales/{name}:\n\n{as_entries(keys)}"
        for advice, keys in (("Add to", wanted - held), ("Remove from", held - wanted))
        if keys
    ]
    if report:
        pytest.fail("\n\n".join(report), pytrace=False)


@each_locale
def test_every_entry_is_in_chinese(locale):
    assert not [
        english
        for (_, english), chinese in catalogue(locale).items()
        if not chinese
        or (
            re.search("[a-zA-Z]", re.sub("{.*?}", "", english))
            and english not in SAME_IN_CHINESE
            and not HAN.search(chinese)
        )
    ]


@pytest.mark.parametrize(("locale", "conversion"), [("zh-CN", "t2s"), ("zh-TW", "s2tw")])
def test_each_catalogue_keeps_to_its_script(locale, conversion):
    convert = OpenCC(conversion).convert
    assert not [text for text in catalogue(locale).values() if convert(text) != text]


@each_locale
def test_placeholders_and_markup_survive(locale):
    def shape(text):
        return placeholders(text), text.count("**"), text.count("`"), text.startswith("-# ")

    entries = catalogue(locale).items()
    assert not [english for (_, english), chinese in entries if shape(english) != shape(chinese)]


def test_babel_sees_every_marked_string():
    """Before Python 3.12 it cannot see into an f-string's braces, nor ever translate one."""
    unseen = []
    for path in SOURCES:
        for call in ast.walk(ast.parse(path.read_text("utf-8"))):
            if not (isinstance(call, ast.Call) and call.args):
                continue
            name, first = getattr(call.func, "id", getattr(call.func, "attr", "")), call.args[0]
            if name in MARKERS and (
                isinstance(first, ast.JoinedStr)
                or (isinstance(first, ast.Constant) and first.value not in extracted())
            ):
                unseen.append(f"{path}:{call.lineno}")
    assert not unseen, "Move these out of their f-strings"


@each_locale
def test_a_command_is_mentioned_by_the_name_that_the_reader_sees(locale):
    entries = catalogue(locale)
    for (_, english), chinese in entries.items():
        expected = {entries["command", name] for name in MENTION.findall(english)}
        assert set(MENTION.findall(chinese)) == expected, english


def test_the_quick_start_names_real_commands():
    guide = (REPO / "docs/quick-start.zh.md").read_text("utf-8")
    names = [command.name for command in commands.root.commands]
    known = {catalogue(locale)["command", name] for locale in CATALOGUES for name in names}
    assert "setup" in MENTION.findall(guide)
    assert set(MENTION.findall(guide)) <= {*names, *known}


@each_locale
async def test_discord_would_accept_the_commands(locale):
    published = await payloads(command_tree())
    for command in published:
        size = 0  # Discord counts the longest wording of each field
        for part in parts([command]):
            name = local(part, "name", locale)
            if "description" in part:
                assert re.fullmatch(r"[\w-]{1,32}", name)
                assert name == name.lower()
                assert 1 <= len(local(part, "description", locale)) <= 100
            else:
                assert 1 <= len(name) <= (100 if "value" in part else 32)
            for field in part.keys() & {"name", "description"}:
                size += max(map(len, [part[field], *part[f"{field}_localizations"].values()]))
            size += len(str(part.get("value", "")))
        assert size <= 8000
    for siblings in (published, *map(children, parts(published))):
        names = [name for part in siblings for name in {part["name"], local(part, "name", locale)}]
        assert len(names) == len(set(names)), names


async def test_a_hosts_commands_are_left_alone_even_with_our_words():
    tree = command_tree()

    @tree.command(name="stats", description="Spam filter")
    @app_commands.choices(days=[app_commands.Choice(name="Lessons", value="lessons")])
    async def theirs(interaction, days: str): ...

    @tree.context_menu(name="Why?")
    async def their_menu(interaction, member: discord.Member): ...

    for command in (theirs, their_menu):
        payload = await command.get_translated_payload(tree, Translator(tree))
        assert not any(
            value
            for part in parts([payload])
            for key, value in part.items()
            if key.endswith("_localizations")
        )


@each_locale
def test_a_category_can_be_typed_as_it_is_shown(locale):
    shown = [wording.category(translator(locale), name) for name in wording._CATEGORIES]
    assert [category_name(name) for name in shown] == shown
    assert len(set(shown)) == len(shown)


@each_locale
@pytest.mark.parametrize(
    ("attempt", "arguments", "kept"),
    [
        (category_name, ["{a}!"], "'{a}!'"),
        (setting_key, ["levle"], "level"),
        (setting_key, ["database"], "database"),
        (setting_key, ["categories.a!.flag_margin"], "a!"),
        (parse_setting, ["mode", "enforec"], '"watch"'),
        (parse_setting, ["keep_days", "0"], "0"),
        (parse_setting, ["keep_days", "9999"], "3650"),
        (parse_setting, ["strike_ladder", "-1"], "0"),
        (parse_setting, ["flag_margin", "x"], "2.5"),
        (parse_setting, ["flag_margin", "nan"], "2.5"),
        (parse_setting, ["paused", "x"], "true"),
        (parse_setting, ["blocked_domains", "a.example/b"], "a.example/b"),
        (parse_setting, ["allowed_invites", "!"], "'!'"),
        (read_lessons, [b"", "a.csv"], "a.csv"),
        (read_lessons, [b"x,y", "a.csv"], "text,label"),
        (read_lessons, [b"text,label\nx,1", "a.csv"], "2"),
        (read_lessons, [b'text,label\n"x,spam', "a.csv"], "2"),
        (read_lessons, [b"[1]", "a.jsonl"], '{"text"'),
        (read_lessons, ["你好".encode("gbk"), "a.txt"], "UTF-8"),
    ],
)
def test_errors_met_in_discord_are_translated_whole(locale, attempt, arguments, kept):
    with pytest.raises(DechaffError) as caught:
        attempt(*arguments)
    reason = translator(locale).reason(caught.value)
    assert kept in reason
    assert HAN.search(reason)
    assert not re.search("[a-z] [a-z]", reason)
    assert translator("fr").reason(caught.value) == str(caught.value)
