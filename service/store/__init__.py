"""Everything that the service keeps, on SQLite or PostgreSQL."""
