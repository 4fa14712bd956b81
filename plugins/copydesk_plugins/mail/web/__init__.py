"""The page and the routes where a user sets their mailbox up."""
