"""A real browser, whose every connection passes the guard."""
