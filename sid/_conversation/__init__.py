"""A conversation: its documents and ids, what its history says of them, and its tools."""
