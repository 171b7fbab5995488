package stackmeter;

import java.util.concurrent.atomic.AtomicLong;
import org.apache.jmeter.testelement.AbstractTestElement;
import org.apache.jmeter.timers.Timer;

/**
 * Stands in for a Constant Throughput Timer, which would count the users that wait at the barrier,
 * and let all send at once after the time between two trials.
 */
public final class ConstantPace extends AbstractTestElement implements Timer {
  private static final long serialVersionUID = 1L;
  private static final int THIS_THREAD_ONLY = 0;
  private static final int FIRST_SHARED_MODE = 3;
  private static final int EVERY_GROUP = -1;

  private transient Trial trial;
  private long dueNanos; // since the trial began

  @Override
  public long delay() {
    Trial current = Trial.current();
    long now = current.nanosSinceStart();
    double gap = 60e9 / getPropertyAsDouble("throughput");
    int mode = getPropertyAsInt("calcMode");
    boolean fixedUsers = current.arrivals() == null;
    int group = mode % 2 == 0 ? Trial.callersGroup() : EVERY_GROUP; // as the modes alternate
    if (mode == THIS_THREAD_ONLY) {
      dueNanos = ownTurn(current, now, gap);
    } else if (mode < FIRST_SHARED_MODE && fixedUsers) {
      int users = group == EVERY_GROUP ? current.allUsers() : current.roster().sizeOf(group);
      dueNanos = ownTurn(current, now, gap * users);
    } else {
      long step = (long) (gap / current.part());
      AtomicLong next = current.shared(AtomicLong.class, group, AtomicLong::new);
      dueNanos = Math.max(now, next.getAndUpdate(due -> Math.max(now, due) + step));
    }
    return Math.round((dueNanos - now) / 1e6);
  }

  /** The users' first requests are spread over one period, as they are in a long test. */
  private long ownTurn(Trial current, long now, double period) {
    double due = dueNanos + period;
    if (trial != current) {
      trial = current;
      int user = current.arrivals() == null ? getThreadContext().getThreadNum() : 0;
      due = period * user / current.roster().sizeOf(Trial.callersGroup());
    }
    return Math.max(now, (long) due);
  }
}
