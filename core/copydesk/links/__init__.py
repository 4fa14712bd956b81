"""Where pages point, and whether anything is there."""
