package stackmeter;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.jmeter.threads.JMeterThread;

/** The virtual users of one target, from one start of its server to the next. */
final class Users {
  private final List<User> threads = new ArrayList<>();
  private Workload.Copy workload;
  private Map<Object, Object> properties;
  private int connected; // how many may hold connections: always the first ones
  private volatile boolean ended;

  /** A user's thread. It inherits nothing, as JMeter keeps clients in inheritable thread locals. */
  final class User extends Thread {
    private final BlockingQueue<Trial> invitations = new LinkedBlockingQueue<>();
    private final int place = threads.size();

    private User(JMeterThread work) {
      super(null, work, work.getThreadName(), 0, false);
    }

    /** Among this JMeter's users of the target. */
    int place() {
      return place;
    }

    boolean isDismissed() {
      return ended;
    }

    Trial nextTrial() throws InterruptedException {
      return invitations.take();
    }
  }

  Users(Workload.Copy workload, Map<Object, Object> properties) {
    this.workload = workload;
    this.properties = properties;
  }

  Map<Object, Object> properties() {
    return properties;
  }

  void keep(Map<Object, Object> changed) {
    properties = new HashMap<>(changed);
  }

  boolean haveEnded() {
    return ended;
  }

  /** Returns once the trial's users wait at the barrier. Those that it lacks are made now. */
  void gather(Trial trial) throws InterruptedException {
    while (threads.size() < trial.users()) {
      int number = trial.share().number(threads.size());
      var user =
          new User(workload.group().newThread(number, workload.tree(), workload.variables()));
      threads.add(user);
      user.start();
    }
    connected = Math.max(connected, trial.users());
    threads.subList(0, trial.users()).forEach(user -> user.invitations.add(trial));
    trial.gather();
  }

  void disconnect() throws InterruptedException {
    Trial closing = Trial.toDisconnect(connected);
    gather(closing);
    closing.run();
    connected = 0;
  }

  /** Waits for the threads, so that their ending takes no time from a trial. */
  void end() throws InterruptedException {
    ended = true;
    threads.forEach(Thread::interrupt);
    for (User user : threads) {
      user.join();
    }
    threads.clear();
    workload.cleanUps().forEach(Runnable::run);
    workload = null;
  }
}
