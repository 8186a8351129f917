"""The tables here that an export leaves out, and why."""

LEFT_OUT = {
    "import": "An import can be undone only where it was made.",
    "import_chunk": "An import can be undone only where it was made.",
    "import_hold": "An import can be undone only where it was made.",
    "synced_file": "Its keys fit only this account. Elsewhere, a sync finds its notes by their content.",
    "restored_thought": "An import can be undone only where it was made.",
}
