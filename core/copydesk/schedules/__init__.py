"""Runs that start by themselves: at a time, or when pages are created or published."""
