"""Pure functions of a model's results: tables, trends, comparison and the report."""
