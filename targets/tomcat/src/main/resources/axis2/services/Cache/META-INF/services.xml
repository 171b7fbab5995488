<?xml version="1.0" encoding="UTF-8"?>
<service name="Cache" scope="application" targetNamespace="urn:stackmeter:cache">
  <description>Put, get and delete values that expire.</description>
  <schema schemaNamespace="urn:stackmeter:cache"/>
  <parameter name="ServiceClass">stackmeter.soap.CacheService</parameter>
  <messageReceivers>
    <messageReceiver mep="http://www.w3.org/ns/wsdl/in-out"
                     class="org.apache.axis2.rpc.receivers.RPCMessageReceiver"/>
  </messageReceivers>
</service>
