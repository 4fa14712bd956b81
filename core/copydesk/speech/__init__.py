"""Turning text into sound and back, with whichever engine a plugin provides."""
