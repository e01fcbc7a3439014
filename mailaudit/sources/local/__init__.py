"""Mail on disk, which is only ever read."""
