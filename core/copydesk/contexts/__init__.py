"""Knowledge that agents and prompts share."""
