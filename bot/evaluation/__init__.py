"""Measuring the detector on labelled messages."""
