"""The stages of the pipeline. Each has `fit` and, where new texts need it, `transform`."""
