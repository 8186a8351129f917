"""Spaces hold thoughts, and can mount other spaces as read-only layers."""
