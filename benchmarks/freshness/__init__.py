"""How soon `every: auto` finds notices, on a simulated clock."""
