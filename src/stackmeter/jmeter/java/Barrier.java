package stackmeter;

import java.util.concurrent.BlockingQueue;
import org.apache.jmeter.engine.event.LoopIterationEvent;
import org.apache.jmeter.engine.event.LoopIterationListener;
import org.apache.jmeter.testelement.ThreadListener;
import org.apache.jmeter.testelement.property.CollectionProperty;
import org.apache.jmeter.testelement.property.JMeterProperty;
import org.apache.jmeter.threads.JMeterVariables;

/**
 * Holds a user's thread between trials. JMeter gives each thread its own copy and calls it before
 * every iteration of the workload; it blocks once that user has sent its share, or until the next
 * iteration is due.
 */
public final class Barrier extends Element implements LoopIterationListener, ThreadListener {
  private static final long serialVersionUID = 1L;

  private transient BlockingQueue<Trial> invitations;
  private transient Trial trial;
  private int iterationsLeft;

  @Override
  public void testStarted() {
    Driver.connect(getPropertyAsInt("users"));
  }

  @Override
  public void threadStarted() {
    invitations = Driver.invitationsFor(getThreadContext().getThreadNum());
  }

  @Override
  public void threadFinished() {
    Lifeline.exit(
        "A user's thread stopped before the run was over. The usual causes are a data file that "
            + "ran out and an element that stops the thread or the test.");
  }

  @Override
  public void iterationStart(LoopIterationEvent event) {
    try {
      if (trial != null && trial.arrivals() != null) {
        trial.arrivals().iterationEnded();
      }
      while (trial == null || !admitted()) {
        awaitNextTrial();
      }
    } catch (InterruptedException e) {
      threadFinished();
    }
  }

  private boolean admitted() throws InterruptedException {
    if (trial.arrivals() != null) {
      return trial.arrivals().await(getThreadContext().getVariables());
    }
    return iterationsLeft-- > 0 && !trial.isAbandoned();
  }

  private void awaitNextTrial() throws InterruptedException {
    if (trial != null) {
      trial.leave();
    }
    trial = invitations.take();
    if (trial.disconnects()) {
      Connections.closeThisThreads();
    }
    refreshVariables();
    iterationsLeft = trial.shareOf(getThreadContext().getThreadNum());
    trial.awaitStart();
  }

  /**
   * JMeter works out User Defined Variables once, but those that name the target must follow it.
   */
  private void refreshVariables() {
    JMeterVariables variables = getThreadContext().getVariables();
    for (JMeterProperty variable : (CollectionProperty) getProperty("variables")) {
      variables.put(variable.getName(), variable.getStringValue());
    }
  }
}
