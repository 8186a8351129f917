"""Latency, storage and gateway calls against the size of a store."""
