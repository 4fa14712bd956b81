"""Word documents as elements, on python-docx."""
