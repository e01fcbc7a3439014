"""The nightly digest: when, what and how."""
