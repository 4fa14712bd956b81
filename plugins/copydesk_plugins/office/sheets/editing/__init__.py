"""The operations of `edit_workbook`. Their signatures and docstrings are the help that a model gets."""
