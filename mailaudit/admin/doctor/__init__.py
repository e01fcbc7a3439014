"""Checks that change nothing. They import what they need when they run, since an import may be what is broken."""
