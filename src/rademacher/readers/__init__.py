"""Files in. No statistics happen here."""
