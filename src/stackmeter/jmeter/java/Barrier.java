package stackmeter;

import org.apache.jmeter.engine.event.LoopIterationEvent;
import org.apache.jmeter.engine.event.LoopIterationListener;
import org.apache.jmeter.samplers.SampleMonitor;
import org.apache.jmeter.samplers.Sampler;
import org.apache.jmeter.testelement.AbstractTestElement;
import org.apache.jmeter.testelement.ThreadListener;
import org.apache.jorphan.util.JMeterStopThreadException;

/**
 * Holds a user's thread between trials. JMeter gives each thread its own copy and calls it before
 * every iteration of the workload; it blocks once that user has sent its share, until the next
 * iteration is due, or until its trial's next slice.
 */
public final class Barrier extends AbstractTestElement
    implements LoopIterationListener, SampleMonitor, ThreadListener {
  private static final long serialVersionUID = 1L;

  private transient Trial trial;
  private transient Verification verification;
  private int share;
  private int iterations; // begun in this trial
  private long deadline; // in nanoseconds since its start

  static void exitForStoppedThread() {
    Lifeline.exit(
        "A user's thread stopped before the run was over. The usual causes are a data file that "
            + "ran out and an element that stops the thread or the test. If rows may be sent "
            + "again, set comparison.recycle-data: true, or give --recycle-data.");
  }

  @Override
  public void threadStarted() {}

  @Override
  public void threadFinished() {
    if (trial != null && !trial.isLoad()) {
      trial.leave(); // a setUp group may well run until its data file ends
    } else if (!user().isDismissed()) {
      exitForStoppedThread();
    }
  }

  @Override
  public void iterationStart(LoopIterationEvent event) {
    Watchdog.iterationEnded();
    try {
      if (trial != null) {
        trial.iterationEnded();
      }
      while (trial == null || !admitted()) {
        awaitNextTrial();
      }
      iterations++;
    } catch (InterruptedException e) {
      throw new JMeterStopThreadException("Its target has restarted.");
    }
  }

  @Override
  public void sampleStarting(Sampler sampler) {
    if (trial.verifies()) {
      Verification.reached(sampler);
    }
    if (trial.steps() != null) {
      trial.steps().samplerStarts();
    }
  }

  @Override
  public void sampleEnded(Sampler sampler) {
    if (trial.steps() != null) {
      trial.steps().samplerEnds();
    }
  }

  private boolean admitted() throws InterruptedException {
    if (trial.arrivals() != null) {
      return trial.arrivals().await(user().group(), getThreadContext().getVariables());
    }
    if (trial.slices() != null) {
      return iterations < share && trial.slices().await();
    }
    boolean late = iterations > 0 && trial.nanosSinceStart() > deadline;
    return !trial.isAbandoned()
        && !late
        && (iterations < share || (trial.verifies() && verification.goesOn(trial, iterations)));
  }

  private void awaitNextTrial() throws InterruptedException {
    if (trial != null) {
      trial.leave();
      trial = null; // or an idle user would keep its exchanges in memory
    }
    trial = user().nextTrial();
    if (trial.disconnects()) {
      Client.closeThisThreadsConnections();
    }
    if (trial.verifies()) {
      verification = Verification.of(getThreadContext().getThread().getTestTree());
    }
    share = trial.shareOf(user());
    iterations = 0;
    deadline = trial.awaitStart(user());
  }

  private static Users.User user() {
    return Users.User.current();
  }
}
