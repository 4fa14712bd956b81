"""Uploaded files: where they are kept, and how their text is read."""
