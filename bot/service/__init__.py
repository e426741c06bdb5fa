"""Screening, teaching and review. Owns each server's model."""
