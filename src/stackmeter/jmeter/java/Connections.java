package stackmeter;

import org.apache.jmeter.protocol.http.sampler.HTTPHC4Impl;
import org.apache.jmeter.protocol.http.sampler.HTTPSamplerProxy;

/** Reaches the clean-up that JMeter's HTTP client otherwise does only when a thread ends. */
final class Connections extends HTTPHC4Impl {
  private Connections() {
    super(new HTTPSamplerProxy());
  }

  /** Calling any method of a subclass is enough. */
  static void loadClient() {}

  static void closeThisThreads() {
    new Connections().threadFinished();
  }
}
