"""One module for each way to store mail on disk."""
