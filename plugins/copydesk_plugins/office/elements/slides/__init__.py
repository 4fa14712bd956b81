"""Presentations as elements, on python-pptx."""
