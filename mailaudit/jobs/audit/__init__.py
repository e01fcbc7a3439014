"""Judging filed mail, and measuring how well that goes."""
