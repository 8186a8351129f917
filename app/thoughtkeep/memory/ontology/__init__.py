"""The kinds that a user sorts their memory into, and how each category ages."""
