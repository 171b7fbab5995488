"""Wrap a plan's workload for measuring, and run one given trial."""
