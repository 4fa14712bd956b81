"""Carrying what changed in openpyxl's objects over to the file that they came from.

openpyxl's own save writes only what it understands. It drops shapes, sparklines, slicers, controls, threaded
comments, much of a chart's look and the value of every formula.
"""
