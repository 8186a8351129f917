"""Notes: longer Markdown texts with a title. Each is a thought, and so is sealed, versioned and recalled."""
