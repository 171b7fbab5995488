package stackmeter;

import org.apache.jmeter.protocol.http.sampler.HTTPSamplerFactory;
import org.apache.jmeter.protocol.http.sampler.HTTPSamplerProxy;
import org.apache.jmeter.samplers.SampleMonitor;
import org.apache.jmeter.samplers.Sampler;
import org.apache.jmeter.util.JMeterUtils;

/** Has each request sent once, whatever the plan, its included plans or any property asks for. */
public final class NoRetries extends Element implements SampleMonitor {
  private static final long serialVersionUID = 1L;

  @Override
  public void testStarted() {
    JMeterUtils.setProperty("httpclient4.retrycount", "0");
    // The client reads it once, as it loads. That must come before a target's own properties.
    Connections.loadClient();
  }

  /** The Java implementation repeats a GET whose connection closes, and has no switch for that. */
  @Override
  public void sampleStarting(Sampler sampler) {
    if (sampler instanceof HTTPSamplerProxy request) {
      request.setImplementation(HTTPSamplerFactory.IMPL_HTTP_CLIENT4);
    }
  }

  @Override
  public void sampleEnded(Sampler sampler) {}
}
