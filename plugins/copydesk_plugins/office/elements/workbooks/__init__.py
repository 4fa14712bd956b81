"""Workbooks as elements, on what the spreadsheet tools load and save."""
