"""Lets `python -m dechaff` stand in for the `dechaff` command."""

from dechaff.cli import main

main()
