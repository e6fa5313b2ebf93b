"""Child processes that are spoken to through pipes, and that never outlive their parent."""
