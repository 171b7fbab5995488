"""`stackmeter worker`: generate load for another machine's run."""


def worker() -> None:
    """Run a JMeter worker for another machine's run, until Ctrl-C."""
