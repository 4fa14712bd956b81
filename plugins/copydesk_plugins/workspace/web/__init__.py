"""The pages at /apps/files, and the routes at /api/workspace."""
