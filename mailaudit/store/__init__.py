"""The state directory: one SQLite file, and caches beside it."""
