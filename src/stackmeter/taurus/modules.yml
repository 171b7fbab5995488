# Taurus merges this into every run. None of it changes a file that has no `comparison:`.
modules:
  stackmeter:
    class: stackmeter.taurus.provisioning.ComparingProvisioning
  # So that a `comparison:` block is never ignored for want of `provisioning: stackmeter`.
  local:
    class: stackmeter.taurus.provisioning.ComparingProvisioning
  cloud:
    class: stackmeter.taurus.cloud.GuardedCloudProvisioning
