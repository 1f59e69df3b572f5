"""One reader for each kind of table. Each takes columns under their fields' names, and adds to a draft."""
