"""The thought itself: its row, its versions and its states."""
