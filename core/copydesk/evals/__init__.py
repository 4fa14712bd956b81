"""Tests of agents and prompts: rehearsed, graded, and compared with a baseline."""
