"""Projects, their ranked tasks and milestones, the inbox, and the calendar feed."""
