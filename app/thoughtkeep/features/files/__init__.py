"""Files: their sealed bytes, and reading them in the background."""
