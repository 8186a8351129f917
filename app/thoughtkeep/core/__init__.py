"""What any part may use: the store, the queue, sealing, models, the LLM gateway and settings."""
