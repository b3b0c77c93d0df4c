"""References in answers: reading them, checking them, and showing them to a person."""
