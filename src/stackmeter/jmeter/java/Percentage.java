package stackmeter;

import org.apache.jmeter.control.GenericController;
import org.apache.jmeter.control.ThroughputController;
import org.apache.jmeter.engine.event.LoopIterationEvent;
import org.apache.jmeter.engine.event.LoopIterationListener;
import org.apache.jmeter.samplers.Sampler;

/**
 * Stands in for a Throughput Controller that runs a percentage of the iterations. It decides as
 * JMeter does, but by a {@link Sequence}, so that paired trials have the same mix.
 */
public final class Percentage extends GenericController implements LoopIterationListener {
  private static final long serialVersionUID = 1L;

  private transient Sequence iterations = new Sequence();
  private boolean runs;

  static boolean fits(ThroughputController original) {
    return original.getStyle() == ThroughputController.BYPERCENT;
  }

  @Override
  public Object clone() {
    var copy = (Percentage) super.clone();
    copy.iterations = iterations;
    return copy;
  }

  @Override
  public void iterationStart(LoopIterationEvent event) {
    // Users begin at different points, or a level with one iteration each would have no mix.
    long iteration =
        getPropertyAsBoolean("ThroughputController.perThread")
            ? iterations.ofThisUser().next() + getThreadContext().getThreadNum()
            : iterations.next();
    double percent = percent();
    runs = runsAmong(iteration + 1, percent) > runsAmong(iteration, percent);
  }

  @Override
  public Sampler next() {
    return runs ? super.next() : null;
  }

  private double percent() {
    try {
      return Float.parseFloat(getPropertyAsString("ThroughputController.percentThroughput"));
    } catch (NumberFormatException e) {
      return 100; // as in JMeter
    }
  }

  private static double runsAmong(long iterations, double percent) {
    return Math.ceil((percent * iterations - 50) / 100);
  }
}
