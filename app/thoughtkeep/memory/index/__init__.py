"""What makes a thought findable: its blind terms, and the rotated vectors of its passages."""
