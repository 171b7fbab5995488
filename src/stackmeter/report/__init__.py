"""Render results, one module per output."""
