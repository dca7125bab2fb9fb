"""The page, its sections, its style and its script; and the Markdown comment."""
