"""From texts and settings to a fitted model, in memory. It knows no run folder, process, lock or Dask."""
