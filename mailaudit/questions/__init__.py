"""Clearing a heap with a few answers, each about a message that stands for many."""
