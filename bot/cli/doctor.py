"""`dechaff doctor`"""

from typing import Annotated

import typer

from dechaff.cli.options import GUILD, ConfigOption, counted, inert


def doctor(guild: Annotated[int | None, GUILD] = None, config: ConfigOption = None) -> None:
    """Check the config, the database, the token and each server's permissions."""
    import asyncio

    from dechaff.config import find_config
    from dechaff.runner.checkup import examine

    async def count_problems() -> int:
        problems = 0
        async for state, subject, text in examine(find_config(config), guild):
            problems += state == "problem"
            lines = map(inert, text.split("\n"))
            print(f"{state:8}{inert(subject)}: " + f"\n{'':8}".join(lines), flush=True)
        return problems

    problems = asyncio.run(count_problems())
    print(f"{counted(problems, 'problem')}.")
    raise typer.Exit(min(problems, 1))
