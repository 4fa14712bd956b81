"""What agents remember of a user from one conversation to the next."""
