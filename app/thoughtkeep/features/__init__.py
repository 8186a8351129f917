"""What is built on memory: each folder is one thing that a user would name."""
