"""What the rows, tables and pages of all features share."""
