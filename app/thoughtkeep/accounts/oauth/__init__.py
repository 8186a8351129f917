"""An OAuth 2.1 authorization server for the MCP endpoints, and sign-in through OpenID Connect."""
