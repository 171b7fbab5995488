package stackmeter;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.jmeter.threads.JMeterContextService;

/**
 * Hands out 0, 1, 2 and so on: the rows of a data file, or the steps of a counter. Each target has
 * its own place and never gets a number twice. Paired trials begin at one number, beyond all that
 * any target has had.
 */
final class Sequence {
  private final Map<Users, Cursor> cursors = new HashMap<>();
  private final Map<String, Sequence> ofUsers = new ConcurrentHashMap<>();
  private Targets.Turn turn;
  private Cursor cursor;
  private Targets.Pairing pairing;
  private long pairBegins;

  private static final class Cursor {
    private Targets.Turn turn;
    private long next;
    private long unused; // every number from here on
    private Targets.Pairing wentAheadOf;
    private long aheadFrom;
  }

  /** A sequence that the calling user has to itself. */
  Sequence ofThisUser() {
    String user = JMeterContextService.getContext().getThread().getThreadName();
    return ofUsers.computeIfAbsent(user, name -> new Sequence());
  }

  /** Workers take numbers in turn, so that no two have the same. */
  long nextOfAllWorkers() {
    return Trial.current().share().number(next());
  }

  synchronized long next() {
    if (turn != Trial.current().turn()) {
      begin(Trial.current().turn());
    }
    // This trial needs more than its pair did, and has reached numbers that it took ahead.
    if (turn.paired() && cursor.wentAheadOf == pairing && cursor.next == cursor.aheadFrom) {
      cursor.next = cursor.unused;
    }
    cursor.unused = Math.max(cursor.unused, cursor.next + 1);
    return cursor.next++;
  }

  private void begin(Targets.Turn coming) {
    turn = coming;
    cursors.keySet().removeIf(Users::haveEnded);
    cursor = cursors.computeIfAbsent(turn.users(), users -> new Cursor());
    if (cursor.turn == turn) {
      return; // another slice of the same trial
    }
    cursor.turn = turn;
    if (turn.pairing() == null) {
      cursor.next = cursor.unused;
      return;
    }
    long unused = 0;
    for (Cursor each : cursors.values()) {
      unused = Math.max(unused, each.unused);
    }
    if (turn.pairing() != pairing) {
      pairing = turn.pairing();
      pairBegins = unused;
    }
    // A trial between the two of a pair goes ahead, and leaves the pair's numbers for the second.
    cursor.next = turn.paired() ? pairBegins : unused;
    if (!turn.paired() && cursor.wentAheadOf != pairing) {
      cursor.wentAheadOf = pairing;
      cursor.aheadFrom = unused;
    }
  }
}
