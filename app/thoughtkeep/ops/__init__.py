"""Running Thoughtkeep: backups, keys, erasure, checks, metrics and the system service."""
