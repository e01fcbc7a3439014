"""The HTTP API on 127.0.0.1, and the review page."""
