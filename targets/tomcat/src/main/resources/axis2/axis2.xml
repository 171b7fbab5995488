<?xml version="1.0" encoding="UTF-8"?>
<!-- SOAP 1.2 through the servlet, and no more. Axis2's default file opens a second port and has an
     administrator's account. -->
<axisconfig name="cache">
  <parameter name="hotdeployment">false</parameter>
  <parameter name="disableREST">true</parameter>
  <parameter name="disableSOAP11">true</parameter>
  <parameter name="sendStacktraceDetailsWithFaults">false</parameter>

  <deployer extension=".aar" directory="services"
            class="org.apache.axis2.deployment.ServiceDeployer"/>

  <messageBuilders>
    <messageBuilder contentType="application/soap+xml"
                    class="org.apache.axis2.builder.SOAPBuilder"/>
  </messageBuilders>
  <messageFormatters>
    <messageFormatter contentType="application/soap+xml"
                      class="org.apache.axis2.kernel.http.SOAPMessageFormatter"/>
  </messageFormatters>

  <transportReceiver name="https" class="org.apache.axis2.transport.http.AxisServletListener"/>
  <transportSender name="https"
                   class="org.apache.axis2.transport.http.impl.httpclient5.HTTPClient5TransportSender"/>

  <phaseOrder type="InFlow">
    <phase name="Transport"/>
    <phase name="Dispatch" class="org.apache.axis2.engine.DispatchPhase">
      <handler name="Service" class="org.apache.axis2.dispatchers.RequestURIBasedDispatcher"/>
      <handler name="Operation" class="org.apache.axis2.dispatchers.SOAPMessageBodyBasedDispatcher"/>
    </phase>
  </phaseOrder>
  <phaseOrder type="OutFlow">
    <phase name="MessageOut"/>
  </phaseOrder>
  <phaseOrder type="InFaultFlow">
    <phase name="Dispatch" class="org.apache.axis2.engine.DispatchPhase"/>
  </phaseOrder>
  <phaseOrder type="OutFaultFlow">
    <phase name="MessageOut"/>
  </phaseOrder>
</axisconfig>
