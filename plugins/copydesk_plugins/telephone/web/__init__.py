"""The routes under /v1/sip."""
