"""Choose each trial from those so far: warm-up, starts, rounds and precision."""
