"""Argument parsing for `allennlp` and `mc-reader`."""
