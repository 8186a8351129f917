"""Entities, events, the relations and links between them, and their projection into AGE."""
