"""Which part of a host's name somebody has registered."""

from functools import cache

from publicsuffixlist import PublicSuffixList


def registered_domain(host: str) -> str | None:
    """news.example.co.uk gives example.co.uk, and co.uk gives None."""
    return _suffixes().privatesuffix(host)


@cache
def _suffixes() -> PublicSuffixList:
    # Without the private ones, since the newsletters that one service hosts come from one firm.
    return PublicSuffixList(only_icann=True)
