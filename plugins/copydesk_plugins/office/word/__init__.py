"""Making, reading and editing Word files."""
