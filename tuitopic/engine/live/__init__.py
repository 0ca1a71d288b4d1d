"""The state behind a screen: the run in view, kept up with the disk, and the fits that keys start."""
