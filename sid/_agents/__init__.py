"""All that the framework adapters have in common."""
