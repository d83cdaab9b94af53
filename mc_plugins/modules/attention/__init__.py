"""Ways to join the passage with the question."""
