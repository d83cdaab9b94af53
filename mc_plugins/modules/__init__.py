"""Registered layers, one to a file."""
