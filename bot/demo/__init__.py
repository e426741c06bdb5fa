"""A simulated server for trying the bot without a token."""
