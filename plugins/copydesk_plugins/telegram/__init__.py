"""The telegram plugin."""
