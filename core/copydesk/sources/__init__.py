"""Sites and files that content is pulled from and pushed back to."""
