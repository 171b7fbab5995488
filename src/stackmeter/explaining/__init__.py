"""The pass after the verdict, which profiles the servers to say why they differ."""
