"""Requests from the flags of curl, and from whole commands."""
