"""The bot as a process of its own. Inside a host bot, all of this is the host's business."""
