"""The rule language as data: terms, theories, and their text."""
