"""Links: a thought with a web address, whose page is fetched and kept as its file."""
