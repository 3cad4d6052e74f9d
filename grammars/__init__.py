"""The Lark grammars of the rule language, as package data."""
