"""What released versions stored and answered, one directory for each format of the state."""
