"""What is true now: the lasting facts, which later thought outdates an earlier one or reports it done."""
