"""Slide decks, each one HTML file."""
