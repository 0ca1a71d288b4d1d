"""Where the core runs, and the operations that join it to the store: fit, apply, export and search."""
