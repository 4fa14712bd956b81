"""Finding messages, and making text of them."""
