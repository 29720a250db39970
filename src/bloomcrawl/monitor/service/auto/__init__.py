"""`every: auto`: when to read each list, so that notices wait least for the requests spent."""
