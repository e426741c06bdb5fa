"""`dechaff demo`"""

import sys
from importlib.util import find_spec

from dechaff.cli.options import ConfigOption
from dechaff.core.errors import DechaffError


def demo(config: ConfigOption = None) -> None:
    """Watch the bot at work in a simulated server, then try it. Needs no token, keeps nothing."""
    if find_spec("simcord") is None:
        raise DechaffError(
            "the demo needs the `demo` extra, which simulates Discord. "
            'In the project\'s folder, run: pip install ".[demo]"'
        )
    from dechaff.config import find_config
    from dechaff.demo.show import run

    run(find_config(config), interactive=sys.stdin.isatty() and sys.stdout.isatty())
