"""Reading workbooks and CSV files a row at a time."""
