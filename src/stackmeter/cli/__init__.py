"""The `stackmeter` command, one module per subcommand."""
