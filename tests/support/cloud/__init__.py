"""Stand-ins for the cloud providers, on loopback. Each refuses what its provider is documented to refuse."""
