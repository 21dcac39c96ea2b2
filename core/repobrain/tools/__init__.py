"""Each tool, declared once for the command line, MCP, the model and the viewer."""
