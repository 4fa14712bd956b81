"""PDF reports from Markdown."""
