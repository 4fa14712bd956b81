"""The copy editor and the translator."""
