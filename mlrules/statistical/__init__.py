"""Learners that count: trees, rule lists, concepts, associations and laws."""
