"""The alt-text writer."""
