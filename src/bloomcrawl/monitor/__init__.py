"""Running unattended: the schedule, health and repairs."""
