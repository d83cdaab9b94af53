"""Files to text that knows its place in the file."""
