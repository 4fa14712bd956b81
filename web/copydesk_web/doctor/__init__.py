"""What `copydesk doctor` looks at. It reads only, and so never opens a `Site`, which migrates."""
