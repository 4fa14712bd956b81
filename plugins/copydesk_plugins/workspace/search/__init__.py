"""Finding files by their names, dates and words."""
