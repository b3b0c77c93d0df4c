"""What each agent was shown, as data and as a page."""

from sid._report.figures import Report, Transcript, report

__all__ = ["Report", "Transcript", "report"]
