"""The step from a search's hits to views: identify, select, render, and fit to a cap."""
