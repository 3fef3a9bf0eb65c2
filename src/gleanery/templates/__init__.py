"""Templates: items that are built alike, the fields that they share, and wrappers that read those fields."""
