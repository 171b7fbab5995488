"""Pure functions from trials and samples to estimates, verdicts and warnings."""
