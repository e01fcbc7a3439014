"""One module for each command. It parses, calls a feature, and shows. Its summary is in `cli/loading.py`."""
