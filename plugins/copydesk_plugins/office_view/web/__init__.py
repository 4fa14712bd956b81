"""The page, its socket, and the intake for other processes' events."""
