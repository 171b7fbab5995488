package stackmeter;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.apache.jmeter.testelement.AbstractTestElement;
import org.apache.jmeter.timers.Timer;

/**
 * Stands in for a Synchronizing Timer, which would wait for users that are not in the trial. A
 * group also goes when nobody is left who could join it.
 */
public final class Rendezvous extends AbstractTestElement implements Timer {
  private static final long serialVersionUID = 1L;

  private transient Object identity = new Object(); // of the timer, among its users' copies

  /** Who waits at each of the timers in one thread group during one trial. */
  static final class Groups {
    private final Map<Object, Group> waiting = new HashMap<>();
    private int moving;

    Groups(int users) {
      moving = users;
    }

    /** A user has sent its share, or has begun to wait. */
    synchronized void oneStopped() {
      if (--moving == 0) {
        List.copyOf(waiting.keySet()).forEach(this::release);
      }
    }

    private synchronized Group join(Object timer, int size) {
      Group group = waiting.computeIfAbsent(timer, key -> new Group());
      if (++group.size == size) {
        release(timer);
      }
      oneStopped();
      return group;
    }

    private synchronized void giveUp(Object timer, Group group) {
      if (waiting.get(timer) == group) {
        release(timer);
      }
    }

    private void release(Object timer) {
      Group group = waiting.remove(timer);
      moving += group.size;
      group.released.countDown();
    }
  }

  private static final class Group {
    private final CountDownLatch released = new CountDownLatch(1);
    private int size;
  }

  @Override
  public Object clone() {
    var copy = (Rendezvous) super.clone();
    copy.identity = identity;
    return copy;
  }

  @Override
  public long delay() {
    Groups groups = Trial.current().waiting();
    Group group = groups.join(identity, getPropertyAsInt("groupSize"));
    long timeout = getPropertyAsLong("timeoutInMs");
    try {
      if (!group.released.await(timeout > 0 ? timeout : Long.MAX_VALUE, MILLISECONDS)) {
        groups.giveUp(identity, group);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return 0;
  }
}
