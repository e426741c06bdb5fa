"""Report links that are blocked, or that pretend to lead somewhere else."""

from dechaff.core.links import Link, LinkRules
from dechaff.core.reading import Reading
from dechaff.core.sites import owner, same_site
from dechaff.core.verdict import Action, Signal


def link_signal(reading: Reading, rules: LinkRules) -> Signal | None:
    """The strongest finding about any of a message's links."""
    if not reading.links:
        return None
    signals = (_judge(link, rules) for link in reading.links)
    return max(filter(None, signals), key=lambda signal: signal.action, default=None)


def _judge(link: Link, rules: LinkRules) -> Signal | None:
    if rules.blocks(link):
        return Signal("blocked_link", Action.DELETE, detail=link.host)
    # A label such as Socket.IO over a repository is honest; a trusted name is what scams borrow.
    if link.hidden and (owner(link.claims) or link.claims in rules.allowed_domains):
        if link.imitates and same_site(link.imitates, link.claims):
            return Signal("hidden_link", Action.DELETE, detail=link.host)
        if link.invite or link.shortener or not owner(link.domain):
            return Signal("hidden_link", Action.FLAG, detail=link.host)
    if link.imitates:  # never deleted for this alone: members quote such links to warn of them
        return Signal("lookalike_link", Action.FLAG, detail=link.host)
    return None
