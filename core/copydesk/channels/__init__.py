"""Channels: ways to reach agents that listen or sign in somewhere, such as a telephone line."""
