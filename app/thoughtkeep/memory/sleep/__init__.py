"""Tier 3: nightly consolidation. `night.py` lists the steps; each is a module of its own."""
