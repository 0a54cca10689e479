"""Options: what they are, and how they are read from YAML and KEY=VALUE."""
