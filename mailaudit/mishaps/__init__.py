"""Noticing accidents that befall many messages, before anything learns from them."""
