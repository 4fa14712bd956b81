"""Documents as text, and knowledge folders."""
