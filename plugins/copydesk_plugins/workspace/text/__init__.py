"""Reading, changing and comparing the text of files."""
