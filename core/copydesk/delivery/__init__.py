"""Published content, for anyone to read."""
