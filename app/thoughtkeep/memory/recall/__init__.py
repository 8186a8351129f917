"""Finding thoughts again: channels gather candidates, signals describe them, and fusion orders them."""
