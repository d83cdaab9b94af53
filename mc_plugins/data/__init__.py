"""The registered dataset reader, token indexers and data loader."""
