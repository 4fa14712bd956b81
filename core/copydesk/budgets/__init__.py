"""What runs may spend."""
