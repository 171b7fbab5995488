"""The routes on FastAPI."""
