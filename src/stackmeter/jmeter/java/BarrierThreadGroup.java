package stackmeter;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.apache.jmeter.engine.StandardJMeterEngine;
import org.apache.jmeter.threads.JMeterContextService;
import org.apache.jmeter.threads.JMeterThread;
import org.apache.jmeter.threads.JMeterVariables;
import org.apache.jmeter.threads.ListenerNotifier;
import org.apache.jmeter.threads.ThreadGroup;
import org.apache.jorphan.collections.ListedHashTree;

/**
 * A thread group that starts no thread itself: each target gets its own as trials need them. Every
 * thread group of a plan becomes one, and wrapping.py writes its fields.
 */
public final class BarrierThreadGroup extends ThreadGroup {
  static final String LOAD = "load";

  private static final long serialVersionUID = 1L;
  private static final List<Workload.Part> STARTED = new ArrayList<>();

  private transient ListenerNotifier notifier;
  private transient StandardJMeterEngine engine;

  @Override
  public void start(
      int number, ListenerNotifier notifier, ListedHashTree tree, StandardJMeterEngine engine) {
    this.notifier = notifier;
    this.engine = engine;
    STARTED.add(new Workload.Part(this, tree));
    if (!getPropertyAsBoolean("stackmeter.last")) {
      return;
    }
    try {
      var variables = JMeterContextService.getContext().getVariables();
      new Driver(new Targets(new Workload(STARTED, variables))).connect();
    } catch (RuntimeException e) {
      Lifeline.exit("The plan could not be made ready: " + e);
    }
  }

  JMeterThread newThread(int number, ListedHashTree tree, JMeterVariables variables) {
    int place = index() + 1;
    return makeThread(engine, thread -> {}, notifier, place, number, cloneTree(tree), variables);
  }

  int index() {
    return getPropertyAsInt("stackmeter.index");
  }

  String stage() {
    return getPropertyAsString("stackmeter.stage");
  }

  /** As in the plan. Under load, this and the loops are only proportions. */
  int users() {
    return getPropertyAsInt("stackmeter.users");
  }

  int loops() {
    return getPropertyAsInt("stackmeter.loops");
  }

  /** The longest that a setUp or tearDown group runs, or 0. */
  double seconds() {
    return getPropertyAsDouble("stackmeter.seconds");
  }

  boolean waitsItsTurn() {
    return getPropertyAsBoolean("stackmeter.consecutive");
  }

  /** To a plan, the group is as large as the level in hand. */
  @Override
  public int getNumberOfThreads() {
    return Trial.current() == null ? 0 : Trial.current().allUsersOf(this);
  }

  @Override
  public int getNumThreads() {
    return getNumberOfThreads();
  }

  /** The test lasts until the driver lets go of the lifeline. */
  @Override
  public void waitThreadsStopped() {
    new Semaphore(0).acquireUninterruptibly();
  }

  @Override
  public void stop() {
    Barrier.exitForStoppedThread();
  }

  @Override
  public void tellThreadsToStop() {
    stop();
  }
}
