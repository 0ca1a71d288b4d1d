"""Sends encoding and fitting to a Dask cluster. Everything else stays on the machine of the project."""
