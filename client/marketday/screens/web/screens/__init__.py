"""What a page can show. Each screen has a template of the same name in templates/."""
