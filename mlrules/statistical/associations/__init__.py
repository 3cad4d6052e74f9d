"""Item sets and association rules."""
