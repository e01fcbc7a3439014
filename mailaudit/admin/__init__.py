"""Setting mailaudit up, looking after it, and taking it away."""
