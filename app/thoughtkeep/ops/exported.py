"""The tables here that an export leaves out, and why."""

LEFT_OUT = {
    "revocation": "The server's, not an account's.",
    "eval_run": "The server's, not an account's.",
    "backup_state": "The server's, not an account's.",
    "erased_account": "The server's, not an account's.",
    "master_key": "The server's, not an account's.",
}
