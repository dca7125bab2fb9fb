"""From what the user named to tables: which files are one run, and what the run is called."""
