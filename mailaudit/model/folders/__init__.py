"""What each folder is for."""
