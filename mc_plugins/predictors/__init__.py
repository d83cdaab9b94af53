"""Answering with an AllenNLP archive."""
