"""Renderings of a `Report`: terminal, JSON, HTML and plots. No statistics happen here."""
