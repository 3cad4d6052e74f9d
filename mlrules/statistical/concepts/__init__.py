"""Conceptual clustering."""
