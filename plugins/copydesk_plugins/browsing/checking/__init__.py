"""Checking the links that lead to other sites."""
