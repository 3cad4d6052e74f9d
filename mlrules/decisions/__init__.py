"""Rules applied to records."""
