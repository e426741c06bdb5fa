"""What is known of sites: who owns which domain, and which names only look like theirs."""

import re
from collections.abc import Iterator, Set

from dechaff.core.lexicon import is_word, word_set
from dechaff.core.twins import as_latin

# One owner a line, with the well-known mirrors that fix its previews. Scams imitate the first.
_FAMILIES = """
discord.com discordapp.com discord.gg discord.gift discord.gifts discord.new discord.dev
  discord.media discord.co discordapp.net discordstatus.com discordcdn.com discordmerch.com dis.gd
steamcommunity.com steampowered.com steamstatic.com steamgames.com steamdeck.com s.team
  steamusercontent.com valvesoftware.com
youtube.com youtu.be youtube-nocookie.com ytimg.com
google.com goo.gl g.co gmail.com forms.gle googleapis.com googleusercontent.com
twitter.com x.com t.co twimg.com fxtwitter.com vxtwitter.com fixupx.com fixvx.com twittpr.com
instagram.com instagr.am cdninstagram.com ddinstagram.com kkinstagram.com
facebook.com fb.com fb.me fb.watch
reddit.com redd.it rxddit.com vxreddit.com
tiktok.com vxtiktok.com tnktok.com
github.com githubusercontent.com
twitch.tv twitch.com
roblox.com rbxcdn.com
epicgames.com fortnite.com
minecraft.net mojang.com
microsoft.com aka.ms live.com office.com xbox.com
apple.com icloud.com
amazon.com amzn.to a.co
paypal.com paypal.me
telegram.org t.me telegram.me
whatsapp.com wa.me
spotify.com spotify.link spoti.fi
netflix.com
binance.com
coinbase.com
metamask.io
opensea.io
bilibili.com b23.tv bilibili.tv
taobao.com tb.cn tmall.com
alipay.com
qq.com tencent.com wechat.com
"""
_OWNERS = {
    domain: family.split()[0]
    for family in re.split(r"\n(?! )", _FAMILIES.strip())
    for domain in family.split()
}
# Names that no one else has a reason to use, under any suffix.
_COINED = {name: f"{name}.com" for name in ("steamcommunity", "steampowered", "discordapp")}
_BRANDS = {domain.partition(".")[0]: domain for domain in _OWNERS.values()} | _COINED
_BRANDS["steam"] = "steampowered.com"
_NAMESAKES = word_set("telegra.ph steamgifts.com readthedocs.io js.org")  # known to be honest
_LURE = re.compile(
    "(?:(?:gift|nitro|free|claim|promo|verify|verification|login|airdrop|giveaway|bonus|reward"
    "|robux)s?)+"
)
_POSING = re.compile(
    r"(?<![^.])(discord\.(?:com|gg|gift)|steam(?:community|powered)\.com|(?:paypal|roblox|apple|binance|coinbase)\.com)[.-]"
)
_LOOK_THE_SAME = (("rn", "m"), ("vv", "w"), ("cl", "d"), ("1", "l"), ("i", "l"), ("0", "o"))

SHORTENERS = word_set("""
    adf.ly bit.do bit.ly bitly.com buff.ly clck.ru cutt.ly dwz.cn goo.gl goo.su gg.gg is.gd
    linkvertise.com ouo.io ow.ly rb.gy rebrand.ly s.id shorte.st shorturl.at suo.im surl.li t.cn
    t.co t.ly tiny.cc tinyurl.com u.to url.cn v.gd
""")


def owner(domain: str) -> str:
    """The main domain of a well-known site, given any of its domains; otherwise ""."""
    return _OWNERS.get(domain, "")


def same_site(one: str, other: str) -> bool:
    return _OWNERS.get(one, one) == _OWNERS.get(other, other)


def _outline(name: str) -> str:
    for letters, twin in _LOOK_THE_SAME:
        name = name.replace(letters, twin)
    return name


_OUTLINES = {brand: _outline(brand) for brand in _BRANDS if len(brand) >= 5}
_ANY_BRAND, _ANY_OUTLINE = (re.compile("|".join(each)) for each in (_OUTLINES, _OUTLINES.values()))
_BY_INITIAL = {one[0]: [brand for brand in _OUTLINES if brand[0] == one[0]] for one in _OUTLINES}
_SHORTEST_MISSPELT = 7


def imitated_site(host: str, domain: str) -> str:
    """The well-known domain that a host, in Unicode, is made to look like; otherwise ""."""
    name, _, suffix = domain.partition(".")
    if domain in _OWNERS or domain in _NAMESAKES or suffix in _NAMESAKES:
        return ""
    if name in _COINED:
        return _COINED[name]
    latin = as_latin(name)
    outline = _outline(latin)
    parts = {latin.replace("-", ""), *_LURE.sub("-", latin).split("-")}
    initials = {part[:1] for part in parts if len(part) >= _SHORTEST_MISSPELT - 1}
    if _ANY_BRAND.search(name) or _ANY_OUTLINE.search(outline):
        brands = [*_OUTLINES]
    else:  # nearly every name
        brands = [brand for initial in sorted(initials) for brand in _BY_INITIAL.get(initial, ())]
    for brand in brands:
        if brand in name:
            # Fan sites use the name too; a lure beside it is what tells.
            rest = re.findall("[a-z]+", name.replace(brand, "-", 1)) or [suffix]
            if any(map(_LURE.fullmatch, rest)):
                return _BRANDS[brand]
        elif (_OUTLINES[brand] in outline and not is_word(name)) or (
            brand[0] in initials and any(_is_misspelling(part, brand) for part in parts)
        ):
            return _BRANDS[brand]
    posing = _POSING.search(host)  # discord.com.example.net
    return posing[1] if posing and posing.start() < len(host) - len(domain) else ""


def imitated_among(domain: str, domains: Set[str]) -> str:
    """The one of `domains` that `domain` looks like. Guesses are looked up, so any number do."""
    name, _, suffix = domain.partition(".")
    if not domains or (name.isascii() and (len(name) < 5 or is_word(name))):
        return ""
    guesses = (f"{guess}.{suffix}" for guess in _meant(as_latin(name)))
    return next((guess for guess in guesses if guess != domain and guess in domains), "")


def _meant(name: str) -> Iterator[str]:
    yield name
    for letters, twin in (*_LOOK_THE_SAME, ("1", "i"), ("l", "i"), ("-", "")):
        yield name.replace(letters, twin)
        for found in re.finditer(letters, name):
            yield name[: found.start()] + twin + name[found.end() :]
    if len(name) >= 7:
        for at in range(1, len(name)):
            yield name[:at] + name[at - 1 :]  # a doubled letter was left single
            if name[at - 1] == name[at]:
                yield name[:at] + name[at + 1 :]
            yield name[: at - 1] + name[at] + name[at - 1] + name[at + 1 :]


def _is_misspelling(name: str, brand: str) -> bool:
    slips = 2 if len(brand) >= 12 else 1
    if (
        len(brand) < _SHORTEST_MISSPELT
        or abs(len(name) - len(brand)) > slips
        or name[:1] != brand[0]
    ):
        return False
    return _within(_outline(name), _OUTLINES[brand], slips) and not is_word(name)


def _within(one: str, other: str, slips: int) -> bool:
    """Whether so many added, dropped, changed or swapped letters turn one into the other."""
    while one and one[0] == other[:1]:
        one, other = one[1:], other[1:]
    if one == other or not slips:
        return one == other
    rests = [(one[1:], other), (one, other[1:]), (one[1:], other[1:])]
    if one[:2] == other[1::-1]:
        rests.append((one[2:], other[2:]))
    return any(_within(*rest, slips - 1) for rest in rests)
