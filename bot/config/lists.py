"""Domain and invite lists: one spelling for each entry, and the files that hold them."""

import re
from collections.abc import Callable, Iterable, Iterator, Set
from pathlib import Path

import ada_url

from dechaff.core.errors import DechaffError, phrase

MAX_FILE_BYTES = 20_000_000

_HOST = re.compile(r"[a-z0-9_-]+(?:\.[a-z0-9_-]+)*")
_INVITE = re.compile(
    r"(?:(?:https?://)?(?:www\.)?(?:discord\.gg|discord(?:app)?\.com/invite)/)?"
    r"([\w-]{2,64})/?(?:\?\S*)?",
    re.ASCII | re.IGNORECASE,
)
_OWN_MACHINE = re.compile(r"[^.]+|localhost\.localdomain|0\.0\.0\.0")  # a hosts file's preamble
_HOSTS_FILE_ADDRESS = re.compile(r"[\d.]+|[\da-f]*:[\da-f]*:[\w:%]*")


def host(entry: str) -> str:
    """Spell a domain as a browser would, whether it was given bare or as a link."""
    name = entry.strip().lower().removeprefix("*.").strip(".")
    if not _HOST.fullmatch(name):
        try:
            url = ada_url.URL(name if "://" in name else f"https://{name}")
        except ValueError:
            raise ValueError(
                phrase("{entry!r} is no domain: write it like example.com", entry=entry[:60])
            ) from None
        name = url.hostname.rstrip(".")
        if not _HOST.fullmatch(name) or url.pathname != "/" or url.search or url.username:
            # Keeping the host of example.com/page would quietly list all of that site.
            raise ValueError(
                phrase(
                    "{entry!r} is not just a domain: write it like example.com", entry=entry[:60]
                )
            )
    return name.removeprefix("www.") if name.count(".") > 1 else name


def invite(entry: str) -> str:
    match = _INVITE.fullmatch(entry.strip())
    if not match:
        raise ValueError(
            phrase(
                "{entry!r} is no invite: give its code, or its discord.gg link", entry=entry[:60]
            )
        )
    return match[1]


SPELLERS: dict[str, Callable[[str], str]] = {
    "allowed_domains": host,
    "blocked_domains": host,
    "allowed_invites": invite,
    "blocked_invites": invite,
}


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise DechaffError(f"{path} is larger than {MAX_FILE_BYTES // 1_000_000} MB")
        return data.decode("utf-8-sig")
    except OSError as error:
        raise DechaffError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise DechaffError(f"{path} is not UTF-8 text: save it again as UTF-8") from None


def read_list(path: Path, spell: Callable[[str], str]) -> frozenset[str]:
    """Read one entry a line, or a hosts file."""
    entries: set[str] = set()
    for number, line in enumerate(read_text(path).splitlines(), 1):
        words = line.partition("#")[0].split()
        if len(words) > 1:
            if not _HOSTS_FILE_ADDRESS.fullmatch(words[0]):
                raise DechaffError(f"{path}, line {number}: give one entry a line, or a # comment")
            words = [word for word in words[1:] if not _OWN_MACHINE.fullmatch(word)]
        try:
            entries.update(map(spell, words))
        except ValueError as error:
            raise DechaffError(f"{path}, line {number}: {error}") from None
    return frozenset(entries)


class Joined(Set[str]):
    """A short list and a file's long one, which thousands of servers share without a copy."""

    def __init__(self, own: frozenset[str], shared: frozenset[str]) -> None:
        self._own, self._shared = own - shared, shared

    def __contains__(self, entry: object) -> bool:
        return entry in self._own or entry in self._shared

    def __iter__(self) -> Iterator[str]:
        yield from self._own
        yield from self._shared

    def __len__(self) -> int:
        return len(self._own) + len(self._shared)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Joined) and other._shared is self._shared:
            return other._own == self._own
        return super().__eq__(other)

    def __hash__(self) -> int:
        return hash((self._own, self._shared))

    @classmethod
    def _from_iterable(cls, entries: Iterable[object]) -> frozenset[object]:  # type: ignore[override]
        return frozenset(entries)
