"""`stackmeter check`, in the place of a run."""

from itertools import chain

from bzt.engine import Engine

from stackmeter.console import printable
from stackmeter.errors import Problems, StackmeterError
from stackmeter.measuring.checking import check
from stackmeter.report.exchanges import lines_of
from stackmeter.taurus.request import read_request


def check_configuration(engine: Engine) -> None:
    """With no targets, it goes only as far as reading the plans."""
    block = engine.config["comparison"]
    if has_no_targets := isinstance(block, dict) and not block.get("targets", None):
        block.update(
            {"targets": ["http://127.0.0.1"], "fail-if-worse": None, "fail-if-slower": None}
        )
    request, _ = read_request(engine)
    if has_no_targets:
        print("Nothing is wrong with the plans. Add the URLs of your services to try them too.")
        return
    secrets, problems = request.secrets(), Problems()
    for plan in request.plans:
        if not plan.has_barrier:
            print(printable(f"\n{plan.name} runs unchanged, so it cannot be tried with one user."))
    for checked in check(request, secrets, problems):
        for each in chain(*checked.exchanges.values()):
            secrets.add_request(each.url, each.headers, each.body)
        print(printable(secrets.scrub("\n".join(lines_of(checked)))), flush=True)
    print()
    try:
        problems.raise_all()
    except StackmeterError as error:
        raise StackmeterError(secrets.scrub(str(error))) from None
    print("Nothing would stop a run.")
