package stackmeter.cache;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Values in memory, each removed by a scheduled thread some time after it was last put. */
final class Store {
  private record Entry(String value, ScheduledFuture<?> expiry) {}

  private final Map<String, Entry> entries = new ConcurrentHashMap<>();
  private final ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1);
  private final Duration lifetime;

  Store(Duration lifetime) {
    this.lifetime = lifetime;
    timer.setRemoveOnCancelPolicy(true);
  }

  Optional<String> get(String key) {
    return Optional.ofNullable(entries.get(key)).map(Entry::value);
  }

  synchronized void put(String key, String value) {
    ScheduledFuture<?> expiry =
        timer.schedule(() -> expire(key), lifetime.toNanos(), TimeUnit.NANOSECONDS);
    cancelExpiry(entries.put(key, new Entry(value, expiry)));
  }

  synchronized void delete(String key) {
    cancelExpiry(entries.remove(key));
  }

  private static void cancelExpiry(Entry replaced) {
    if (replaced != null) {
      replaced.expiry().cancel(false);
    }
  }

  /** Spares a value that was put while this waited for the lock. */
  private synchronized void expire(String key) {
    entries.computeIfPresent(
        key, (same, entry) -> entry.expiry().getDelay(TimeUnit.NANOSECONDS) > 0 ? entry : null);
  }
}
