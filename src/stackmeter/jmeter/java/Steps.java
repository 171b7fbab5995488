package stackmeter;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.apache.jmeter.control.TransactionController;
import org.apache.jmeter.samplers.SampleResult;
import org.apache.jorphan.util.JMeterStopThreadException;

/**
 * Lets a trial's samplers run one at a time, and holds each just before it and just after it. So
 * the driver can read what a single request did, while the plan takes its usual course.
 */
final class Steps {
  private final Semaphore turn = new Semaphore(1, true);
  private final Semaphore held = new Semaphore(0);
  private final Semaphore letGo = new Semaphore(0);
  private final List<String> labels = new ArrayList<>(); // null where no request succeeded
  private final ThreadLocal<Integer> lastPlace = new ThreadLocal<>();
  private boolean begun;
  private volatile boolean over;

  /** Goes on to the next hold. False means that the trial is over. */
  boolean next(Trial trial) throws InterruptedException {
    if (begun) {
      letGo.release();
    } else {
      begun = true;
      Lifeline.inBackground("stackmeter steps", () -> run(trial));
    }
    held.acquire();
    return !over;
  }

  void samplerStarts() {
    if (isUser()) {
      turn.acquireUninterruptibly();
      hold();
    }
  }

  void samplerEnds() {
    if (isUser()) {
      synchronized (this) {
        lastPlace.set(labels.size());
        labels.add(null);
      }
      hold();
      turn.release();
    }
  }

  /** Assertions have had their say by now. */
  synchronized void answered(SampleResult sample) {
    boolean request = !TransactionController.isFromTransactionController(sample);
    if (request && lastPlace.get() != null && sample.isSuccessful()) {
      labels.set(lastPlace.get(), sample.getSampleLabel());
    }
  }

  synchronized List<String> labels() {
    return new ArrayList<>(labels);
  }

  /** A plugin's own threads run inside a user's sampler, which has the turn. */
  private static boolean isUser() {
    return Thread.currentThread() instanceof Users.User;
  }

  private void hold() {
    held.release();
    try {
      letGo.acquire();
    } catch (InterruptedException e) {
      throw new JMeterStopThreadException("Its target has restarted.");
    }
  }

  private void run(Trial trial) {
    try {
      trial.run();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      over = true;
      held.release();
    }
  }
}
