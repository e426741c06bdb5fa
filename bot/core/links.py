"""Read one address as a browser does, and hold it against a server's lists."""

import re
from contextlib import suppress
from functools import cache, lru_cache
from typing import NamedTuple, Self
from urllib.parse import unquote

import ada_url
from publicsuffixlist import PublicSuffixList

from dechaff.core.settings import Moderation
from dechaff.core.sites import SHORTENERS, imitated_site

_LONGEST_ADDRESS = 2048
_LONGEST_HOST = 253  # no longer name resolves
_INVITE_HOST = "discord.gg"
_INVITE_PATHS = {
    _INVITE_HOST: re.compile(r"/+(?:invite/+)?([\w-]+)", re.I),
    **dict.fromkeys(("discord.com", "discordapp.com"), re.compile(r"/+invite/+([\w-]+)", re.I)),
}


class Link(NamedTuple):
    host: str  # in ASCII, as it is looked up
    domain: str  # the part that someone registered
    suffix: str  # "" for an IP address
    path: str = ""
    invite: str = ""  # a Discord invite's code
    shortener: bool = False
    hidden: bool = False  # its label names another site
    imitates: str = ""  # the well-known or allowed domain that it looks like
    claims: str = ""  # when hidden, the domain that its label names


class LinkRules(NamedTuple):
    """A server's allow and block lists. An entry covers its subdomains; the narrowest wins."""

    allowed_domains: frozenset[str] = frozenset()
    blocked_domains: frozenset[str] = frozenset()
    allowed_invites: frozenset[str] = frozenset()
    blocked_invites: frozenset[str] = frozenset()

    @classmethod
    def of(cls, settings: Moderation) -> Self:
        return cls(*(getattr(settings, name) for name in cls._fields))

    def allows(self, link: Link) -> bool:
        return self._listed_as_allowed(link) is True

    def blocks(self, link: Link) -> bool:
        return self._listed_as_allowed(link) is False

    def _listed_as_allowed(self, link: Link) -> bool | None:
        host = link.host
        if link.invite:
            spellings = (link.invite, link.invite.lower())  # Discord's named invites ignore case
            if not self.blocked_invites.isdisjoint(spellings):
                return False
            if not self.allowed_invites.isdisjoint(spellings):
                return True
            host = _INVITE_HOST  # allowing discord.com does not allow every invite
        while host and (self.allowed_domains or self.blocked_domains):
            spellings = (host, in_unicode(host))
            if not self.blocked_domains.isdisjoint(spellings):
                return False
            if not self.allowed_domains.isdisjoint(spellings):
                return True
            host = host.partition(".")[2]
        return None


NO_RULES = LinkRules()


@cache
def suffixes() -> PublicSuffixList:
    return PublicSuffixList()


@lru_cache(maxsize=64)  # each link asks several times
def in_unicode(host: str) -> str:
    return ada_url.idna_to_unicode(host) if "xn--" in host else host


def read_link(address: str) -> Link | None:
    """Where a browser would go, or None if it would refuse the address."""
    with suppress(ValueError):
        url = ada_url.parse_url(address[:_LONGEST_ADDRESS], attributes=("hostname", "pathname"))
        host, path = url["hostname"].rstrip("."), unquote(url["pathname"])
        if 0 < len(host) <= _LONGEST_HOST:
            domain, suffix, imitates = _site(host)
            invite = domain in _INVITE_PATHS and _INVITE_PATHS[domain].match(path)
            code = invite[1] if invite else ""
            return Link(host, domain, suffix, path, code, domain in SHORTENERS, False, imitates)
    return None


@lru_cache(maxsize=2048)
def _site(host: str) -> tuple[str, str, str]:
    if host.startswith("[") or host.rpartition(".")[2].isdigit():
        return host, "", ""
    domain = suffixes().privatesuffix(host) or host
    suffix = domain.partition(".")[2]
    return domain, suffix, imitated_site(in_unicode(host), in_unicode(domain))
