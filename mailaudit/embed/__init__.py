"""From terms to unit vectors."""
