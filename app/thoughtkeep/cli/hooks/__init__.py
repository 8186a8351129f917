"""Coding agents' hooks. One runs for every prompt, so nothing here imports more than it must."""
