package stackmeter;

import org.apache.jmeter.testelement.AbstractTestElement;
import org.apache.jmeter.timers.Timer;
import org.apache.jmeter.timers.poissonarrivals.ConstantPoissonProcessGenerator;
import org.apache.jmeter.timers.poissonarrivals.PreciseThroughputTimer;

/**
 * Stands in for a Precise Throughput Timer, whose schedule would run on between trials and then be
 * caught up with. Each trial has its own, and paired trials have the same.
 */
public final class PoissonPace extends AbstractTestElement implements Timer {
  private static final long serialVersionUID = 1L;

  @Override
  public long delay() {
    Trial trial = Trial.current();
    var schedule =
        trial.shared(ConstantPoissonProcessGenerator.class, Trial.callersGroup(), () -> of(trial));
    double dueSeconds;
    synchronized (schedule) {
      dueSeconds = schedule.next();
    }
    return Math.max(0, Math.round(dueSeconds * 1e3 - trial.nanosSinceStart() / 1e6));
  }

  private ConstantPoissonProcessGenerator of(Trial trial) {
    long seed = getPropertyAsLong("randomSeed");
    if (seed == 0) {
      seed = trial.turn().paired() ? trial.turn().pairing().seed() : System.nanoTime();
    }
    var perSecond = new PreciseThroughputTimer();
    perSecond.setThroughput(
        trial.part() * getPropertyAsDouble("throughput") / getPropertyAsInt("throughputPeriod"));
    perSecond.setDuration(getPropertyAsLong("duration"));
    return new ConstantPoissonProcessGenerator(
        perSecond,
        Math.max(1, getPropertyAsInt("batchSize")),
        getPropertyAsInt("batchThreadDelay"),
        perSecond,
        seed + trial.share().place(),
        false);
  }
}
