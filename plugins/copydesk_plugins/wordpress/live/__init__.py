"""A live site, through its REST API."""
