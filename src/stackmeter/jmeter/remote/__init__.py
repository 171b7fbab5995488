"""Share a plan's trials among workers, each of which runs it in a JMeter server."""
