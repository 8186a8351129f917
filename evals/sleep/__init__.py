"""How long a night takes."""
