#!/bin/sh
# The Plugins Manager's command line, on stackmeter's Java.
java=@JAVA@
bin=$(dirname "$0")

exec "$java" -Djava.awt.headless=true $JVM_ARGS -jar "$bin"/../lib/cmdrunner-*.jar \
  --tool org.jmeterplugins.repository.PluginManagerCMD "$@"
