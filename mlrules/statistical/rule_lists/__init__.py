"""Ordered lists of rules."""
