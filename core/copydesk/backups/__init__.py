"""A whole site in one file, and a new home made from it."""
