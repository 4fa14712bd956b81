"""XLSX files, edited inside the zip: openpyxl would drop charts, images and cached values on saving."""
