"""Tier 2: working out what an embedded thought means."""
