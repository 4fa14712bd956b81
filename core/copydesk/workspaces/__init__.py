"""Each user's own files, and their versions."""
