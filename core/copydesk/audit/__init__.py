"""The record of what happened, and of what it cost."""
