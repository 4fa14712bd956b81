"""Agents that work for another agent, inside its run and within its rights."""
