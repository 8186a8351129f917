"""Finding the names in a text: by pattern, by list, by the tagger, and among those already known."""
