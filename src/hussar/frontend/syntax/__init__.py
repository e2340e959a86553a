"""A function's syntax tree: finding it, the facts about its variables, and rewrites of it before typing."""
