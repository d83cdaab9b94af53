"""Labelled files and requests to examples, and SQuAD's scoring."""
