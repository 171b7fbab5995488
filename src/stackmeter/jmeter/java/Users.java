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
  private final List<User> visitors = new ArrayList<>(); // of a setUp or tearDown, while it lasts
  private Workload.Copy workload;
  private Map<Object, Object> properties;
  private int connected; // how many may hold connections: always the first ones
  private volatile boolean ended;

  /** A user's thread. It inherits nothing, as JMeter keeps clients in inheritable thread locals. */
  static final class User extends Thread {
    private final BlockingQueue<Trial> invitations = new LinkedBlockingQueue<>();
    private final int number;
    private final int group;
    private volatile boolean dismissed;

    private User(JMeterThread work, int number, int group) {
      super(null, work, work.getThreadName(), 0, false);
      setContextClassLoader(User.class.getClassLoader()); // by which scripts find their language
      this.number = number;
      this.group = group;
    }

    static User current() {
      return (User) Thread.currentThread();
    }

    /** Among all the workers' users of the target. */
    int number() {
      return number;
    }

    /** Among the thread groups of its stage. */
    int group() {
      return group;
    }

    boolean isDismissed() {
      return dismissed;
    }

    Trial nextTrial() throws InterruptedException {
      return invitations.take();
    }
  }

  Users(Workload.Copy workload, Map<Object, Object> properties) {
    this.workload = workload;
    this.properties = properties;
  }

  List<Workload.Part> parts(String stage) {
    return workload.parts().stream().filter(part -> part.group().stage().equals(stage)).toList();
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
    List<User> own = trial.isLoad() ? threads : visitors;
    while (own.size() < trial.users()) {
      int number = trial.share().number(own.size());
      int group = trial.roster().groupOf(number);
      Workload.Part part = trial.parts().get(group);
      int inGroup = trial.roster().numberInGroup(number);
      JMeterThread work = part.group().newThread(inGroup, part.tree(), workload.variables());
      own.add(new User(work, number, group));
      own.getLast().start();
    }
    connected = Math.max(connected, trial.isLoad() ? trial.users() : 0);
    own.subList(0, trial.users()).forEach(user -> user.invitations.add(trial));
    trial.gather();
  }

  void disconnect() throws InterruptedException {
    Trial closing = Trial.toDisconnect(this, connected);
    gather(closing);
    closing.run();
    connected = 0;
  }

  void dismissVisitors() throws InterruptedException {
    dismiss(visitors);
  }

  void end() throws InterruptedException {
    ended = true;
    dismiss(threads);
    workload.cleanUps().forEach(Runnable::run);
    workload = null;
  }

  /** Waits for the threads, so that their ending takes no time from a trial. */
  private static void dismiss(List<User> users) throws InterruptedException {
    for (User user : users) {
      user.dismissed = true;
      user.interrupt();
    }
    for (User user : users) {
      user.join();
    }
    users.clear();
  }
}
