"""What a table means: told by the user, known from a tool's format, or plain. Anything else is asked."""
