"""Find links, and read each as a browser would."""

import re
from typing import NamedTuple, Self

from dechaff.core.settings import Moderation


class Link(NamedTuple):
    host: str
    domain: str
    suffix: str
    path: str = ""
    invite: str = ""
    shortener: bool = False
    hidden: bool = False
    imitates: str = ""


class LinkRules(NamedTuple):
    allowed_domains: frozenset[str] = frozenset()
    blocked_domains: frozenset[str] = frozenset()
    allowed_invites: frozenset[str] = frozenset()
    blocked_invites: frozenset[str] = frozenset()

    @classmethod
    def of(cls, settings: Moderation) -> Self:
        return cls(*(getattr(settings, name) for name in cls._fields))


NO_RULES = LinkRules()
_LINK = re.compile(r"https?://([\w.-]+)([!-~]*)", re.I)


def take_links(text: str, rules: LinkRules) -> tuple[str, tuple[Link, ...]]:
    links = []
    for host, path in _LINK.findall(text):
        labels = host.lower().split(".")
        invite = path[1:] if host == "discord.gg" else ""
        links.append(Link(host.lower(), ".".join(labels[-2:]), labels[-1], path, invite))
    return _LINK.sub(" ", text), tuple(links)
