"""The work itself, shared by every way in."""
