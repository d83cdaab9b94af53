"""Chooses the few sentences of a large text that are worth reading for a question."""
