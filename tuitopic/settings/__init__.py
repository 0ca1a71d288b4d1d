"""From the plugins and a project file to the typed, frozen settings of each run."""
