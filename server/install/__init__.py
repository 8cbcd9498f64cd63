"""Adding findwell to an MCP client's config, and leaving the rest of that file as it was."""
