"""Views of a whole memory: its timeline, its drawings and how it is used."""
