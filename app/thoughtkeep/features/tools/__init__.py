"""What a model may call, defined once for MCP and chat. Each module exports its `TOOLS`."""
