"""The daemon, and the bridge that it serves."""
