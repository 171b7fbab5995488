# It serves putValue, getValue and deleteValue at /services/Cache, with the WSDL at ?wsdl, and
# answers a bad or absent key with a fault. Its limits and its REST for peers are as in cache-node.
title: Axis2 on Tomcat, SOAP 1.2
use: cache-jersey
command: [java, -cp, "target/classes:target/dependency/*", "-Djava.io.tmpdir=$SCRATCH_DIR", stackmeter.soap.SoapServer]
properties: {interface: soap}
versions:
  Axis2: sh version.sh axis2-kernel
routes: [health, key, services]
