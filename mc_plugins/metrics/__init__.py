"""Span accuracy, exact match and F1."""
