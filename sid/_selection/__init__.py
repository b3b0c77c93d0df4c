"""Choosing which parts of the hits to show."""

from sid._selection.selectors import Passages, Selector, WholeText, Windows
from sid._selection.structure import Section, outline, points_somewhere

__all__ = ["Passages", "Section", "Selector", "WholeText", "Windows", "outline", "points_somewhere"]
