"""Tools for a user's mailbox."""
