"""Downloading, fingerprinting and reading pictures."""
