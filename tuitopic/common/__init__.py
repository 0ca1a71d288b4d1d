"""Errors, wording, limits and safe writing of files: what every layer above the API uses."""
