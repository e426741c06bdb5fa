"""Find the links in a text, and take them out of it."""

import re

from dechaff.core.characters import HAN, LETTER, plain_characters
from dechaff.core.lexicon import word_set
from dechaff.core.links import Link, LinkRules, in_unicode, read_link, suffixes
from dechaff.core.sites import SHORTENERS, imitated_among, owner, same_site

_TRAILING = ".,:;!?)]}'\"*_~|`"
# Chinese puts no space after a link, so one ends at the first Han character or wide sign.
_ENDS = rf"\s<>\"{HAN}\u2018-\u201f\u3000-\u30ff\uff01-\uff0f\uff1a-\uff20"
_PATH = rf"(?:[/\\?#][^{_ENDS}]*+)?"
_SCHEME = r"[hH][tT][tT][pP][sS]?:[/\\]"
_WRITTEN = re.compile(
    rf"\[(?P<label>(?:[^\[\]]|\[[^\[\]]{{0,99}}+\]){{0,500}}+)\]\(\s{{0,9}}+"
    rf"(?:<(?P<wrapped>[^<>]{{1,2048}}+)>|(?P<target>{_SCHEME}(?:[^\s()\[]|\([^\s()]{{0,99}}+\))++))"
    r"(?:\s{1,9}+[\"'][^\n)]{0,200}+)?\s{0,9}+\)"
    r"|<(?P<enclosed>[hH][\stT]{2,8}+[pP][\ssS]{0,4}+:[^<> ]{1,2048}+)>"
    rf"|{_SCHEME}[/\\]*+(?:[^\s/\\?#<>]{{0,256}}@(?=[\w%-]{{0,63}}+\.|[\d\[]))?"
    rf"(?:\[[\da-fA-F:]++\]|[{HAN}]++\.[\w.-]++|(?:[^{_ENDS}/\\?#:,;!()\[\]'*|`]|[。．](?=[a-z]))++)"
    rf"(?::\d*+)?{_PATH}"
)
_NAME = rf"[{LETTER}\d-]"
_BARE = re.compile(
    rf"(?<!{_NAME})(?<![a-zA-Z\d][@_\\])(?<!{_NAME}\.)(?:{_SCHEME}++)?"
    rf"(?P<host>(?:{_NAME}{{1,63}}+\.){{1,8}}(?P<ending>[a-zA-Z]{{2,24}}+))(?![@(\d]|_\w)"
    rf"(?::\d{{2,5}}+)?(?P<path>[/\\][^{_ENDS}]*+)?"
)
_BROKEN_DOT = re.compile(r" ?[(\[](?:\.|dot|点)[)\]] ?|(?: dot | ?\. | \.|点)(?=com\b|gg ?/)", re.A)
_BROKEN_INVITE = re.compile(r"(discord\.gg) ?/ ?(?=\w)", re.I)
_CLAIMED_USER = re.compile(r":[/\\]+([^/\\?#]+)@")

# Without a path, only these endings make a link: `ok.so` and `done.it` are hurried typing.
_USUAL_ENDINGS = word_set("""
    com net org edu gov info biz io gg co tv cc cn ru uk de fr nl eu ca au jp kr tw hk br ua xyz
    top vip icu tk ml ga cf gq pw ws su ly dev club site shop online gift gifts example
""")
_FILE_ENDINGS = word_set("py md rs sh pl pm ps so ml cc mk tf ac am in zip mov java cab")
_FILE_NAMES = word_set("env config settings conf asp vb ado system java")


class LinkFinder:
    """Collects the links of one message. Those that the rules allow are dropped."""

    __slots__ = ("_labels", "_rules", "links")

    def __init__(self, rules: LinkRules) -> None:
        self.links: list[Link] = []
        self._rules = rules
        self._labels: set[Link] = set()  # addresses that labels show, which lead nowhere

    def take_written(self, text: str) -> str:
        """Take masked links, and those with a scheme, from the text as it was typed."""
        return _WRITTEN.sub(self._take_written, text)

    def take_bare(self, text: str) -> str:
        """Take links such as `example.com/page`, which members copy though they cannot click."""
        text = _BROKEN_DOT.sub(".", text)
        if "gg" in text:
            text = _BROKEN_INVITE.sub(r"\1/", text)
        return _BARE.sub(self._take_bare, text)

    def _take_written(self, found: re.Match[str]) -> str:
        label = found["label"] or ""
        whole = found["wrapped"] or found["target"] or found["enclosed"]
        address = whole or found[0].rstrip(_TRAILING)
        link = read_link(address)
        if link is None:
            return found[0]
        user = _CLAIMED_USER.search(address)  # https://discord.com@example.net
        shown = self._shown_in(label) or self._shown_in(user[1] if user else "")
        if shown and not same_site(shown.domain, link.domain):
            disguised = shown.imitates if "xn--" in shown.host else ""
            link = link._replace(hidden=True, claims=disguised or shown.domain)
            label = re.sub(_SCHEME + "+", "", label)
            self._labels.add(shown)
        elif shown:
            label = _BARE.sub(" ", label)  # the same link twice
        self._keep(link)
        return f" {label} " if whole else " " + found[0][len(address) :]

    def _take_bare(self, found: re.Match[str]) -> str:
        link = self._bare_link(found)
        if link is None or (link in self._labels and not self._rules.blocks(link)):
            return found[0]
        self._keep(link)
        return " " + found[0][len(found[0].rstrip(_TRAILING)) :]

    def _shown_in(self, label: str) -> Link | None:
        found = _BARE.finditer(plain_characters(label, []))
        return next(filter(None, map(self._bare_link, found)), None)

    def _bare_link(self, found: re.Match[str]) -> Link | None:
        host, ending, path = found["host"].lower(), found["ending"].lower(), found["path"] or ""
        if found.start() == found.start("host") and not self._is_site(host, ending, path):
            return None
        return read_link(f"https://{host}{path.rstrip(_TRAILING)}")

    def _is_site(self, host: str, ending: str, path: str) -> bool:
        domain = ".".join(host.split(".")[-2:])
        if owner(domain) or domain in SHORTENERS:
            return len(domain) > 5 or bool(path)
        if host in self._rules.blocked_domains or domain in self._rules.blocked_domains:
            return True
        if host.startswith("www."):
            return host.count(".") > 1
        if ending in _FILE_ENDINGS or domain.partition(".")[0] in _FILE_NAMES:
            return False
        if ending in _USUAL_ENDINGS:
            return True
        return len(path) > 1 and (
            ending in ("test", "invalid") or bool(suffixes().publicsuffix(host, False))
        )

    def _keep(self, link: Link) -> None:
        if self._rules.allows(link):
            return
        if not link.imitates and not owner(link.domain):
            imitates = imitated_among(in_unicode(link.domain), self._rules.allowed_domains)
            link = link._replace(imitates=imitates)
        self.links.append(link)
