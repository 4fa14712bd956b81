"""Outside MCP servers, each mounted as a scope of tools."""
