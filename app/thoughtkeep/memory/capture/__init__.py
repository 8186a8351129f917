"""Tier 1: check a thought, keep it, and later read, edit or forget it."""
