"""How well, and how fast, enrichment works with no LLM."""
