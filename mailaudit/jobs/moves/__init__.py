"""Changes to mail that the user asks for."""
