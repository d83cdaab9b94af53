"""Reading comprehension for AllenNLP: find the span of a passage that answers a question."""

from mc_plugins import compat

compat.install()
