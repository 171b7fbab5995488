title: ASP.NET Core on Kestrel
tools: [dotnet, mariadb-client-lib]
needs: [mysql, large-file]
build:
  - dotnet publish --configuration Release --output out --disable-build-servers
command: [dotnet, out/AspNetTarget.dll]
ready: /health
env:
  ASPNETCORE_ENVIRONMENT: Production
  ASPNETCORE_URLS: http://${HOST}:${PORT}
  # No debugger sockets in the temporary folder, and no watching for changed settings.
  DOTNET_EnableDiagnostics: 0
  DOTNET_hostBuilder__reloadConfigOnChange: false
  LD_LIBRARY_PATH: ${MARIADB_CLIENT_LIB_HOME}/lib/mariadb
  MARIADB_PLUGIN_DIR: ${MARIADB_CLIENT_LIB_HOME}/lib/mariadb/plugin
routes: [health, page, records, fibonacci, delay, primes, file, json, table]
versions:
  .NET: dotnet --list-runtimes | awk '/NETCore.App/ {print $2}'
  ASP.NET Core: dotnet --list-runtimes | awk '/AspNetCore.App/ {print $2}'
  MariaDB Connector/C: [$MARIADB_CLIENT_LIB_HOME/bin/mariadb_config, --cc_version]
notes:
  - >-
    It reaches MySQL through this project's small binding to MariaDB Connector/C, not through a
    NuGet driver such as MySqlConnector, so its database figures may differ from an application's.
