"""Files and folders that can be asked, with an index that follows their changes."""
