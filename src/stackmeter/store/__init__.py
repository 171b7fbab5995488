"""Write and read the run folder, the only link between measuring and reporting."""
