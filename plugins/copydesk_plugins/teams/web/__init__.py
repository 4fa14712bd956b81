"""The routes and pages. Each only translates: what it does is in `sessions`."""
