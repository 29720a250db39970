"""What each kind of SQL database does in its own way."""
