"""The way of a thought: kept, indexed, understood, recalled and consolidated."""
