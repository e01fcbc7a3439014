"""A clock to hand to mailaudit."""

import time
from datetime import timedelta


class MovableClock:
    """It runs as the real one does, and is ahead of it by as much as the test has moved it."""

    def __init__(self):
        self._ahead = 0.0

    def __call__(self):
        return time.time() + self._ahead

    def advance(self, **span):
        """As for timedelta: advance(days=15)."""
        self._ahead += timedelta(**span).total_seconds()
