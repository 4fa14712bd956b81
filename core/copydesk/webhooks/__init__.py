"""Telling other systems that content has changed."""
