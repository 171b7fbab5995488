"""Build, start, pin, watch and stop targets."""
