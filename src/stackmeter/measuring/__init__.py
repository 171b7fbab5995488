"""Measure a run: a scheduler chooses each step from the log so far, and a runner carries it out."""
