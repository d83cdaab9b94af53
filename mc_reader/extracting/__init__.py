"""The same questions asked of each document, with a row of answers for each."""
