"""Users' files to `Example`s. Imports neither torch nor AllenNLP."""
