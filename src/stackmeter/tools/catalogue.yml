# The tools that come from conda-forge. After changing a package, run
#   python -m stackmeter.tools lock NAME
# In `path` and `env`, {prefix} is the tool's own folder and {cache} is the cache.

java:
  package: openjdk=21 # JMeter 5.6.3's Groovy fails on 25
  path: ["{prefix}/lib/jvm/bin"]
  env:
    JAVA_HOME: "{prefix}/lib/jvm"
    LC_ALL: C.UTF-8 # in the C locale Java cannot open a path with non-ASCII letters

maven:
  package: maven=3.9
  runs-on: java
  path: ["{prefix}/opt/maven/bin"]
  env:
    MAVEN_HOME: "{prefix}/opt/maven"

node:
  package: nodejs=24
  path: ["{prefix}/bin"]
  env:
    NODE_HOME: "{prefix}"
    npm_config_cache: "{cache}/npm"
    npm_config_update_notifier: "false"

dotnet:
  package: dotnet=10.0.100
  path: ["{prefix}/lib/dotnet"]
  env:
    DOTNET_ROOT: "{prefix}/lib/dotnet"
    DOTNET_CLI_HOME: "{cache}/dotnet-home"
    DOTNET_CLI_TELEMETRY_OPTOUT: "1"
    DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE: "1"
    DOTNET_GENERATE_ASPNET_CERTIFICATE: "false"
    DOTNET_LTTNG: "0" # the tracing library that it would load is not there
    DOTNET_NOLOGO: "1"
    # Build servers would outlive the build.
    MSBUILDDISABLENODEREUSE: "1"
    UseSharedCompilation: "false"

mysql:
  package: mysql-server=8.4
  path: ["{prefix}/bin"]
  env:
    MYSQL_HOME: "{prefix}"

postgres:
  package: postgresql=18
  path: ["{prefix}/bin"]

mariadb-client-lib:
  package: mariadb-connector-c=3.4
  env:
    MARIADB_CLIENT_LIB_HOME: "{prefix}"

wrk:
  package: wrk=4.2.0
  path: ["{prefix}/bin"]

shfmt: # its syntax tree is how curl commands are read
  package: go-shfmt=3.13
  path: ["{prefix}/bin"]
