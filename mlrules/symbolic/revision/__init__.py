"""Theory revision: the fewest edits that make a theory fit its examples."""
