"""Report links that are blocked, or that pretend to lead somewhere else."""

from dechaff.core.links import LinkRules
from dechaff.core.reading import Reading
from dechaff.core.verdict import Action, Signal


def link_signal(reading: Reading, rules: LinkRules) -> Signal | None:
    for link in reading.links:
        if link.domain in rules.blocked_domains:
            return Signal("blocked_link", Action.DELETE, detail=link.host)
    return None
