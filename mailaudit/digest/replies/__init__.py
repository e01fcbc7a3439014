"""Reading the owner's replies to a digest, and carrying them out."""
