"""Judging a post: synchronous, with no Discord, SQL or user files."""
