"""The screen that steps through a record."""
