"""What a folder is, and what it is for. It is pure: no network, SQL or clock."""
