"""Span scores to answers, and the `Reader` that runs a network. Needs neither torch nor AllenNLP."""
