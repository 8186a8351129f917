"""What the HTTP doors share: who is calling, from where, within which limits, and how errors look."""
