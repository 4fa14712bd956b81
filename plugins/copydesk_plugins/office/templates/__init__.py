"""Word files from templates: built-in ones, and a user's own."""

from .tools import TOOLS

__all__ = ["TOOLS"]
