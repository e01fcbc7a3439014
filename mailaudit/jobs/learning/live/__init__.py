"""The live model, kept in step with the store."""
