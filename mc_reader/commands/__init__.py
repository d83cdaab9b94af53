"""Arguments and output of `mc-reader`."""
