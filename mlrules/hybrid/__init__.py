"""Learners that are built from the symbolic, neural and statistical ones."""
