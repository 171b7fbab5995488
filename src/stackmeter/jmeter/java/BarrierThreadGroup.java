package stackmeter;

import java.util.concurrent.Semaphore;
import org.apache.jmeter.engine.StandardJMeterEngine;
import org.apache.jmeter.threads.JMeterContextService;
import org.apache.jmeter.threads.JMeterThread;
import org.apache.jmeter.threads.JMeterVariables;
import org.apache.jmeter.threads.ListenerNotifier;
import org.apache.jmeter.threads.ThreadGroup;
import org.apache.jorphan.collections.ListedHashTree;

/** A thread group that starts no thread itself: each target gets its own as trials need them. */
public final class BarrierThreadGroup extends ThreadGroup {
  private static final long serialVersionUID = 1L;

  private transient ListenerNotifier notifier;
  private transient StandardJMeterEngine engine;

  @Override
  public void start(
      int number, ListenerNotifier notifier, ListedHashTree tree, StandardJMeterEngine engine) {
    this.notifier = notifier;
    this.engine = engine;
    try {
      var variables = JMeterContextService.getContext().getVariables();
      new Driver(new Targets(new Workload(this, tree, variables))).connect();
    } catch (RuntimeException e) {
      Lifeline.exit("The plan could not be made ready: " + e);
    }
  }

  JMeterThread newThread(int number, ListedHashTree tree, JMeterVariables variables) {
    return makeThread(engine, thread -> {}, notifier, 1, number, cloneTree(tree), variables);
  }

  /** To a plan, the group is as large as the level in hand. */
  @Override
  public int getNumberOfThreads() {
    return Trial.current() == null ? 0 : Trial.current().allUsers();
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
