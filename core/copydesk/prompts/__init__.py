"""Ready-made requests that work on one field of a page."""
