"""A folder or git checkout as a connected source."""
