"""How the measuring JMeter is set up. docs/calibration.md has what each choice is worth."""

# A connection is checked before use only after this long idle, since the check costs a
# millisecond. It is under the 5 s after which Node and Apache close an idle connection.
UNCHECKED_IDLE_SECONDS = 4.5

PROPERTIES = {
    "httpclient4.retrycount": "0",
    "httpclient4.request_sent_retry_enabled": "false",
    "httpclient4.validate_after_inactivity": str(round(UNCHECKED_IDLE_SECONDS * 1000)),
    "httpclient4.time_to_live": str(24 * 3600 * 1000),  # the driver closes connections itself
    "jmeter.save.saveservice.autoflush": "false",
    "jmeterengine.nongui.port": "0",
    "jmeterengine.nongui.maxport": "0",
    "sampleresult.timestamp.start": "true",
    "summariser.name": "",
}

JVM_FLAGS = [
    "-XX:+UseSerialGC",
    "-Xms512m",
    "-Xmn384m",
    "-XX:-UsePerfData",
]
