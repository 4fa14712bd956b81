"""DOCX, XLSX and PPTX files as trees of elements, which are read and changed by their paths."""

from .tools import office_edit, office_merge, office_read

TOOLS = [office_read, office_edit, office_merge]
