"""Requests from an OpenAPI 3 or Swagger 2 description."""
