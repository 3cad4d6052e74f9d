"""Analogy: fronts for the structure mapping, recall and transfer in prolog/."""
