package stackmeter;

import java.io.File;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.jmeter.sampler.TestAction;
import org.apache.jmeter.samplers.SampleMonitor;
import org.apache.jmeter.samplers.Sampler;
import org.apache.jmeter.testelement.TestElement;
import org.apache.jmeter.testelement.ThreadListener;
import org.apache.jmeter.util.JMeterUtils;

/**
 * Bounds what HTTP's timeouts do not. It ends JMeter when a sampler never returns, and it touches
 * the result file every second, so that the driver can tell a long trial from a frozen JMeter.
 */
public final class Watchdog extends Element implements SampleMonitor, ThreadListener {
  private static final long serialVersionUID = 1L;
  private static final Set<Watch> WATCHES = ConcurrentHashMap.newKeySet();

  private transient Watch watch;

  /** One thread's sampler, and for how many seconds it has been at work. */
  private static final class Watch {
    private final AtomicInteger seconds = new AtomicInteger();
    private volatile Sampler sampler;
  }

  @Override
  public void testStarted() {
    int limit = getPropertyAsInt("seconds");
    Lifeline.inBackground("stackmeter watchdog", () -> keepWatch(limit));
  }

  @Override
  public void threadStarted() {
    watch = new Watch();
    WATCHES.add(watch);
  }

  @Override
  public void threadFinished() {
    WATCHES.remove(watch);
  }

  @Override
  public void sampleStarting(Sampler sampler) {
    // A Flow Control Action is a pause, and may be as long as it likes.
    if (!(sampler instanceof TestAction)) {
      watch.seconds.set(0);
      watch.sampler = sampler;
    }
  }

  @Override
  public void sampleEnded(Sampler sampler) {
    watch.sampler = null;
  }

  private static void keepWatch(int limit) {
    var results = new File(JMeterUtils.getProperty("stackmeter.results"));
    try {
      while (true) {
        results.setLastModified(System.currentTimeMillis());
        Thread.sleep(1000);
        WATCHES.forEach(each -> check(each, limit));
      }
    } catch (InterruptedException e) {
      Lifeline.exit("The watchdog was interrupted.");
    }
  }

  private static void check(Watch watch, int limit) {
    Sampler sampler = watch.sampler;
    if (sampler != null && watch.seconds.incrementAndGet() > limit) {
      Lifeline.exit(
          ("The sampler '%s' has not returned in %d s. Give it a timeout of its own, or raise "
                  + "comparison.timeout if it is only slow.")
              .formatted(sampler.getPropertyAsString(TestElement.NAME), limit));
    }
  }
}
