"""Bars, plots and tables as Rich text, for the workbench and the command line alike."""
