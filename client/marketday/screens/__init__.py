"""The screens. They draw what the presenter describes, and pass on what was pressed."""
