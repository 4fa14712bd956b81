"""Keeping names and identifiers from a model, and putting them back into what it says."""
