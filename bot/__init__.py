"""A Discord moderation bot that removes spam, explains itself and learns from moderators."""
