package stackmeter;

import java.text.DecimalFormat;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.jmeter.engine.event.LoopIterationEvent;
import org.apache.jmeter.modifiers.CounterConfig;
import org.apache.jmeter.threads.JMeterContext;
import org.apache.jmeter.threads.JMeterContextService;

/** Stands in for a Counter, and works its value out from the step that its sequence names. */
public final class Counter extends CounterConfig {
  private static final long serialVersionUID = 1L;

  private transient Sequence steps = new Sequence();
  // A start such as ${__time()} or ${__threadNum}000 is worked out once, as JMeter does.
  private final transient Map<Integer, Long> starts = new ConcurrentHashMap<>();

  /** One that begins again in every iteration carries nothing from trial to trial. */
  static boolean fits(CounterConfig original) {
    return !(original.isPerUser() && original.isResetOnThreadGroupIteration());
  }

  @Override
  public Object clone() {
    var copy = (Counter) super.clone();
    copy.steps = steps;
    return copy;
  }

  @Override
  public void iterationStart(LoopIterationEvent event) {
    JMeterContext context = JMeterContextService.getContext();
    boolean eachUser = isPerUser();
    long step = eachUser ? steps.ofThisUser().next() : steps.nextOfAllWorkers();
    long start = starts.computeIfAbsent(eachUser ? context.getThreadNum() : 0, user -> getStart());
    long end = getEnd();
    long increment = getIncrement();
    if (increment > 0 && end < Long.MAX_VALUE) {
      step %= Math.max(0, (end - start) / increment) + 1;
    }
    context.getVariables().put(getVarName(), formatted(start + step * increment));
  }

  private String formatted(long value) {
    String format = getFormat();
    try {
      return format.isEmpty() ? Long.toString(value) : new DecimalFormat(format).format(value);
    } catch (IllegalArgumentException e) {
      return Long.toString(value);
    }
  }
}
