"""From evidence to findings. It is pure: no network, SQL or clock."""
