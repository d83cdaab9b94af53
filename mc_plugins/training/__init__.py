"""The training run, its trainer and their parts."""
