"""What is true now: which later thought outdates an earlier one, or reports it done."""
