"""Word files from templates: built-in ones, and a user's own."""
