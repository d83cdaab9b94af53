"""The one model of ours, and the baselines."""
