"""The routes on Django."""
