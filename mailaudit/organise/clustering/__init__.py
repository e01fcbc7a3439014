"""From a heap of mail to proposed folders."""
