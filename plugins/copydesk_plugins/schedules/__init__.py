"""Tools and pages for agents that run by themselves."""
