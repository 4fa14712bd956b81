"""A workbook as its parts. What nobody changes here is written back byte for byte."""
