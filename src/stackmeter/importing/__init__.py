"""Turn curl commands, HAR recordings and OpenAPI descriptions into Taurus scenarios."""
