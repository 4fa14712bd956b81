"""Talking to a model's server, whatever its protocol."""
