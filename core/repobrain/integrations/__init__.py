"""AI coding tools: the MCP server, hooks, capture and set-up."""
