"""Questions on real documents, asked as a user asks them."""
