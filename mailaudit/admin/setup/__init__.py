"""Adding an account."""
