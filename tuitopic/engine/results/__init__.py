"""What is done with a stored run: browsing, search, trends, tables, the report, and scoring new documents."""
