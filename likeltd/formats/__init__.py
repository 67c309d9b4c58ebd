"""Files to and from profiles: one module for each format."""
