"""Requests from a Postman collection, of version 2.0 or 2.1."""
