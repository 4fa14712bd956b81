"""Tools that check links."""
