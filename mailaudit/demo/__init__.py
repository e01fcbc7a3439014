"""A fictional mailbox to try mailaudit on."""
