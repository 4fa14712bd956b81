"""Sites that are reached over HTTP."""
