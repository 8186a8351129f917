"""How long a repository's context takes, beside fast recall."""
