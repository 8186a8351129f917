"""Reminders of events and deadlines, by Web Push. The view `due_reminder` decides when they ring."""
