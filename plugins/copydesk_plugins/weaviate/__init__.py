"""Weaviate as the place for vectors."""
