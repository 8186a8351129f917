"""A chat that answers from the memory, cites it, and can act on it through the tools."""
