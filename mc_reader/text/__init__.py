"""Text to tokens, windows and arrays. Training and answering share all of it."""
