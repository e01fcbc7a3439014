"""From mail that has no folder to named groups, for organising and for the strays of an audit. It is pure."""
