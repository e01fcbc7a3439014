"""A whole heap of mail at once, each message against the filed mail of its own time."""
