"""The runs of `stackmeter bisect`, each in a Taurus of its own."""
