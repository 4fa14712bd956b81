"""Finding content by its words and its meaning."""
