"""The processes that carry out a site's runs, and how they share the work."""
