"""Choosing which parts of the hits to show."""
