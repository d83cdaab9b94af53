"""The one model."""
