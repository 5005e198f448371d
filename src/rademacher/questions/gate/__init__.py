"""Whether a challenger meets a set of rules."""
