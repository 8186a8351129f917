"""How an account is used."""
