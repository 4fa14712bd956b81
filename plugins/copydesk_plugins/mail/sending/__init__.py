"""Writing a message, and handing it over."""
