"""The workbench, on Textual. It draws what the lower layers know."""
