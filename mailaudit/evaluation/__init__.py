"""The report card: how well mailaudit does on the user's own mail."""
