"""Vectors for the texts of a client, from the models of search."""
