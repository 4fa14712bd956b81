// The copilot's panel.
