"""The fault suite: real processes are harmed while clients work, and the site is audited afterwards."""
