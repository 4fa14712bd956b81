"""The office_view plugin."""
