"""Shows a build to people: a table for the terminal, and a page of charts."""
