"""A site behind a WSGI server: gunicorn, or waitress where that does not run."""

THREADS = 256
CLOSING_SECONDS = 15
"""How long a server may take to close, once it has cancelled what is left. Then it is ended."""
