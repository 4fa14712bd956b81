"""Rules that what goes to a model, and what comes from it, must pass."""
