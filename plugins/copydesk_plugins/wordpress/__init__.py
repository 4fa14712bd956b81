"""WordPress exports and live sites."""
