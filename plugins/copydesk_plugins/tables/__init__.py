"""CSV and XLSX rows as items."""
