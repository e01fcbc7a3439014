"""The folders as a whole: proposing, splitting and listing them."""
