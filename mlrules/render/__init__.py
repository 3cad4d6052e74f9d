"""Showing results. Nothing here solves anything."""
