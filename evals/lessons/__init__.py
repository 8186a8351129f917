"""Whether a lesson of one conversation reaches the agent in the next, by hooks."""
