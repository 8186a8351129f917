"""What runs beside a coding agent: its checkout, its files and its client. No server code is imported."""
