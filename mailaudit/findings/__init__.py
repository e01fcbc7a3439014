"""What has been found, how it is worded, and what the owner has answered."""
