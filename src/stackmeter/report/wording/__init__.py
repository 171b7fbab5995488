"""Sentences for what `analysis` found. Each is written once, for every output."""
