"""One small reader for each format. They stream plain records, and know nothing of the store."""
