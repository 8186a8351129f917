"""The wiring, and the HTTP doors."""
