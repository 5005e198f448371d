"""Users' models: fitting, scoring and splitting for them, and proving bounds on fitted ones."""
