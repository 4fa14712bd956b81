"""What plugins reach for one user: a workspace, secrets, schedules and the network."""
