"""Questions from programs that wait for the answer: OpenAI's clients, MCP's, and channels."""
