"""`stackmeter doctor`: what is installed, what is missing, and what would distort a run."""

import typer


def doctor() -> None:
    """Say what is installed, what is missing and what would distort a measurement."""
    from stackmeter.doctor.examination import examine, written_out

    typer.echo(written_out(examine()))
