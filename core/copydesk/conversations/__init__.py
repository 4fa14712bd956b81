"""Conversations that the site keeps for their users: messages, uploads, and turns that outlast a client."""
