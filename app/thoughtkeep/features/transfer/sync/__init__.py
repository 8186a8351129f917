"""Keep a folder in step. The server holds all state, so a client that is killed loses nothing."""
