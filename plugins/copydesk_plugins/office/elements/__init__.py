"""DOCX, XLSX and PPTX files as trees of elements, which are read and changed by their paths."""
