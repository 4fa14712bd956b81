"""Models behind a server. Each provider has a folder, and all share `http`."""
