"""How each kind of load is run. A new kind is a new file, and a line here."""

from stackmeter.config.loads import ArrivalRate, CapacitySearch, FixedUsers
from stackmeter.jmeter.plan import Plan
from stackmeter.measuring.loads.capacity import CapacityProcedure
from stackmeter.measuring.loads.procedure import Procedure
from stackmeter.measuring.loads.rate import RateProcedure
from stackmeter.measuring.loads.users import UsersProcedure
from stackmeter.store.records import Manifest


def procedure_for(plan: Plan, manifest: Manifest) -> Procedure:
    match plan.load:
        case FixedUsers() as load:
            return UsersProcedure(plan, manifest, load)
        case ArrivalRate() as load:
            return RateProcedure(plan, manifest, load)
        case CapacitySearch() as load:
            return CapacityProcedure(plan, manifest, load)
