"""The MCP door: stateless streamable HTTP, on the official SDK."""
