"""What the agent form has beyond the others: tools, scope rules, access and a pane to try it."""
