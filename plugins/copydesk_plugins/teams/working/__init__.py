"""The workflow: planning, and carrying out the tasks."""
