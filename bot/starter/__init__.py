"""The starter corpus and the model derived from it."""
