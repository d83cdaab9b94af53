"""Invented tables, forms, lists and notes with their questions: the kinds of text that public data sets lack."""
