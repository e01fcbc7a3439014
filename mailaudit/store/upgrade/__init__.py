"""Bringing the state of an earlier release to the present format, once."""
