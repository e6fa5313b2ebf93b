"""The plain client: lines of text, for screen readers, pipes and simple terminals."""
