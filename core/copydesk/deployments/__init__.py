"""What a site remembers of deploys. Planning and applying them is the work of `copydesk_deploy`."""
