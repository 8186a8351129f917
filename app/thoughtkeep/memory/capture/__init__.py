"""Tier 1: the use cases that check and keep, edit or forget a thought. `thoughts/` writes its rows."""
