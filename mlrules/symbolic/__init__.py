"""Fronts for the learners that are written in prolog/."""
