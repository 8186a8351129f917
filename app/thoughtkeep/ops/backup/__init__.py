"""Backups: making, listing, pruning and restoring them."""
