"""Senders and lists that always go to one folder, and a server's filter for them."""
