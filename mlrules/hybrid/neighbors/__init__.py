"""Learners that rest on a graph of nearest neighbours."""
