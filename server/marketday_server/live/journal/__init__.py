"""The journal: every table and move, in one SQLite file."""
