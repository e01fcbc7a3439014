"""The folders as a whole."""
