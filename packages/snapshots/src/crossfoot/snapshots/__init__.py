"""Read-only snapshots of PostgreSQL, SQLite and files."""
