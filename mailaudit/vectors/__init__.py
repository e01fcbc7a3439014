"""Nearest neighbours, kept up to date as mail comes and goes."""
