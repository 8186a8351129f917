"""Tier 2: embedding a thought, then working out what it means."""
