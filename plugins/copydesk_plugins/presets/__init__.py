"""Ready-made assistants."""
