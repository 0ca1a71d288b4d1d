"""Processes and Dask. It knows nothing about topics."""
