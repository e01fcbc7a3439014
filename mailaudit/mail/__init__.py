"""From the bytes of a message to its fields and terms."""
