"""From the store to a loaded model, and its caches."""
