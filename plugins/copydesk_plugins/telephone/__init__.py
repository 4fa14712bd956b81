"""The telephone plugin."""
