"""Signalling over UDP (RFC 3261), on the messages, dialogs and digests of aiosipua."""
