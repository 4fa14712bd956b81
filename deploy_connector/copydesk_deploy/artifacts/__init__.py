"""Definitions as files: writing them, and reading them back."""
