"""Making, reading and editing Word files."""

from .tools import TOOLS

__all__ = ["TOOLS"]
