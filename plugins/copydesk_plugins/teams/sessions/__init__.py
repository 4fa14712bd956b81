"""What people do with sessions, whether by command, route or page."""
