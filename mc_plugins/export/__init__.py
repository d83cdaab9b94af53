"""An archive to a folder that answers without torch or AllenNLP."""
