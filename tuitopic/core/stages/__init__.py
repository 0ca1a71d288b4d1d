"""The steps of a fit. `tuitopic.core.pipeline` calls them in order."""
