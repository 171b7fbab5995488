"""Take over a Taurus run that has a `comparison:` block, and leave any other alone."""

import gc
from typing import TYPE_CHECKING

from bzt.modules.provisioning import Local

from stackmeter.report.charts.rendering import renderer
from stackmeter.taurus.chatter import hide_routine_warnings
from stackmeter.taurus.config_files import refuse_misspelt_comparison
from stackmeter.taurus.embedded import CHECKING, RESUMED
from stackmeter.taurus.signals import stop_on_signals

if TYPE_CHECKING:
    from stackmeter.taurus.session import Session


class ComparingProvisioning(Local):  # type: ignore[misc]
    _session: "Session | None" = None

    def prepare(self) -> None:
        config = self.engine.config
        if CHECKING.get():
            stop_on_signals()
            from stackmeter.taurus.session import check_instead

            check_instead(self.engine)
        blocks = [config, *config.get("execution", [])]
        if not (RESUMED.get() or any("comparison" in block for block in blocks)):
            refuse_misspelt_comparison(config)
            self.settings = config["modules"]["local"]
            super().prepare()
            return
        stop_on_signals()
        hide_routine_warnings()
        renderer()  # it gets ready on another core, before anything is timed
        gc.disable()  # modules are no garbage, and looking through them takes a fifth of the time
        # Imported here so that a stock run does not wait for the statistics and chart libraries.
        from stackmeter.taurus.session import Session

        gc.freeze()
        gc.enable()
        self._session = Session(self.engine)
        self.executors = self._session.executors

    def startup(self) -> None:
        if not self._session:
            super().startup()

    def check(self) -> bool:
        return self._session.advance() if self._session else bool(super().check())

    def shutdown(self) -> None:
        if self._session:
            self._session.stop()
        else:
            super().shutdown()

    def post_process(self) -> None:
        if self._session:
            self._session.stop()  # Taurus skips `shutdown` on a full disk
        else:
            super().post_process()
