"""Accidents that befall many messages at once."""
