"""One module for each command. It imports its job only when it runs, so that help and completion are quick."""
