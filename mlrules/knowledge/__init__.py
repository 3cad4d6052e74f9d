"""The lasting knowledge base."""
