"""Recall, context, enrichment and storage against the size of a store."""
