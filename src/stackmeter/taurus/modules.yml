# Taurus merges this into every run.
settings:
  # It would ask its update server before any plug-in is loaded, even in a comparison.
  check-updates: false
# These change nothing for a file that has no `comparison:`.
modules:
  stackmeter:
    class: stackmeter.taurus.provisioning.ComparingProvisioning
  # So that a `comparison:` block is never ignored for want of `provisioning: stackmeter`.
  local:
    class: stackmeter.taurus.provisioning.ComparingProvisioning
  cloud:
    class: stackmeter.taurus.cloud.GuardedCloudProvisioning
