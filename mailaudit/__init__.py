"""Finds misfiled and stray mail. The public interfaces are listed in docs/reference."""
