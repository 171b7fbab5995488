"""Fetch locked tools once into the user's cache."""
