"""The daemon as the user's service, on each desktop."""
