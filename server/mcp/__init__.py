"""The MCP server and its two transports."""
