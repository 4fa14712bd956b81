"""The tables of links."""
