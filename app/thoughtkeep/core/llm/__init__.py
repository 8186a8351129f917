"""The gateway to OpenAI-compatible providers, and the one way to embed for a tenant."""
