"""Keep a comparison from going to BlazeMeter's cloud, which would load the plan's own address."""

from bzt import TaurusConfigError
from bzt.modules.blazemeter import CloudProvisioning


class GuardedCloudProvisioning(CloudProvisioning):  # type: ignore[misc]
    def prepare(self) -> None:
        if "comparison" in self.engine.config:
            raise TaurusConfigError(
                "A comparison runs on this machine, not in the cloud. Add `provisioning: "
                "stackmeter` to the last file that you give to bzt."
            )
        super().prepare()
