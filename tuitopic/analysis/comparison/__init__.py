"""Sets runs beside each other: by their settings, their metrics and their topics."""
