"""Tier 3: nightly consolidation. `steps.py` lists the steps; each is a module of its own."""
