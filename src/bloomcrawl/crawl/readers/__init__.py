"""Reader processes, which turn detail pages into notices on further cores."""
