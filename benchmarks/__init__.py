"""Speed, with peers in the same run. Run each from the repository root, as `python -m benchmarks.NAME`."""
