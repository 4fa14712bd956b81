"""Tools and pages for a user's own files, and their versions."""
