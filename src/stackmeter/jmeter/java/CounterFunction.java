package stackmeter;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.jmeter.engine.util.CompoundVariable;
import org.apache.jmeter.functions.InvalidVariableException;
import org.apache.jmeter.functions.IterationCounter;
import org.apache.jmeter.samplers.SampleResult;
import org.apache.jmeter.samplers.Sampler;

/** Stands in for `__counter`, and counts by a {@link Sequence}. */
public final class CounterFunction extends IterationCounter {
  private final Sequence steps = new Sequence();
  private List<CompoundVariable> arguments;

  @SuppressWarnings("unchecked") // JMeter's table of functions by name
  static void register() {
    Object functions = Private.get(Private.field(CompoundVariable.class, "functions"), null);
    ((Map<String, Object>) functions).put("__counter", CounterFunction.class);
  }

  @Override
  public void setParameters(Collection<CompoundVariable> given) throws InvalidVariableException {
    super.setParameters(given);
    arguments = List.copyOf(given);
  }

  @Override
  public String execute(SampleResult previous, Sampler sampler) throws InvalidVariableException {
    if (Trial.current() == null) {
      return super.execute(previous, sampler);
    }
    boolean eachUser = Boolean.parseBoolean(arguments.get(0).execute());
    long step = eachUser ? steps.ofThisUser().next() : steps.nextOfAllWorkers();
    String value = Long.toString(step + 1);
    String name = arguments.size() > 1 ? arguments.get(1).execute().trim() : "";
    if (!name.isEmpty() && getVariables() != null) {
      getVariables().put(name, value);
    }
    return value;
  }
}
