"""Set a run beside a study: its claims, figures and delays."""
