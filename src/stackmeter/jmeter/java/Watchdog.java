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
 * Bounds what HTTP's timeouts do not. It ends JMeter when a sampler never returns or the plan gets
 * no further, and it touches the result file every second, so that the driver can tell a long trial
 * from a frozen JMeter.
 */
public final class Watchdog extends Element implements SampleMonitor, ThreadListener {
  private static final long serialVersionUID = 1L;
  private static final Set<Watch> WATCHES = ConcurrentHashMap.newKeySet();
  private static final AtomicInteger STALLED_SECONDS = new AtomicInteger();

  private static volatile Progress expected = Progress.SAMPLES;

  private transient Watch watch;

  /** What shows that a plan gets on. One that runs unchanged may be a single long iteration. */
  enum Progress {
    NONE,
    SAMPLES,
    ITERATIONS
  }

  /** One thread's sampler, and for how many seconds it has been at work. */
  private static final class Watch {
    private final AtomicInteger seconds = new AtomicInteger();
    private volatile Sampler sampler;
  }

  static void expect(Progress progress) {
    expected = progress;
    STALLED_SECONDS.set(0);
  }

  static void iterationEnded() {
    STALLED_SECONDS.lazySet(0);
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
    if (expected == Progress.SAMPLES) {
      STALLED_SECONDS.lazySet(0);
    }
  }

  private static void keepWatch(int limit) {
    var results = new File(JMeterUtils.getProperty("stackmeter.results"));
    try {
      while (true) {
        results.setLastModified(System.currentTimeMillis());
        Thread.sleep(1000);
        WATCHES.forEach(each -> check(each, limit));
        checkProgress(2 * limit);
      }
    } catch (InterruptedException e) {
      Lifeline.exit("The watchdog was interrupted.");
    }
  }

  private static void checkProgress(int limit) {
    if (expected != Progress.NONE
        && !WATCHES.isEmpty()
        && STALLED_SECONDS.incrementAndGet() > limit) {
      Lifeline.exit(
          ("No %s has ended in %d s. Look for a loop that never ends, a timer that waits too long "
                  + "or Critical Sections that wait for each other. If the plan is only slow, "
                  + "raise comparison.timeout.")
              .formatted(expected == Progress.SAMPLES ? "request" : "iteration", limit));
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
