"""Arguments and output of `allennlp`."""
