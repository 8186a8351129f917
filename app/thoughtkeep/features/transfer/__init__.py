"""Import and export: bring a past in, and take everything out."""
