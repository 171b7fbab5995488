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

bun:
  package: bun=1.3
  path: ["{prefix}/bin"]
  env:
    BUN_INSTALL_CACHE_DIR: "{cache}/bun-packages"
    BUN_RUNTIME_TRANSPILER_CACHE_PATH: "0" # it would be written to the user's home
    DO_NOT_TRACK: "1"

go:
  package: go-nocgo=1.26 # with cgo it would bring a C compiler
  path: ["{prefix}/bin"]
  env:
    GOROOT: "{prefix}/go"
    GOCACHE: "{cache}/go-build"
    GOMODCACHE: "{cache}/go-modules"
    GOFLAGS: -modcacherw -buildvcs=false # a read-only cache could not be cleared
    GOTOOLCHAIN: local
    CGO_ENABLED: "0"

python:
  package: python=3.14
  with: [uv, mysqlclient=2.2] # PyPI has that driver for Linux only as C source
  path: ["{prefix}/bin"]
  env:
    PYTHONNOUSERSITE: "1"
    UV_CACHE_DIR: "{cache}/uv"
    UV_PYTHON: "{prefix}/bin/python"
    UV_SYSTEM_CERTS: "1"

py-spy: # this and the next are fetched only when a server of their kind is profiled
  package: py-spy=0.4
  path: ["{prefix}/bin"]

perf:
  package: linux-perf=6.3
  path: ["{prefix}/bin"]
