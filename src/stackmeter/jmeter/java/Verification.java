package stackmeter;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.jmeter.engine.util.CompoundVariable;
import org.apache.jmeter.sampler.DebugSampler;
import org.apache.jmeter.sampler.TestAction;
import org.apache.jmeter.samplers.Sampler;
import org.apache.jmeter.testelement.TestElement;
import org.apache.jorphan.collections.HashTree;
import org.apache.jorphan.collections.SearchByClass;

/** Keeps one user going until it has run every sampler, as far as a few seconds allow. */
final class Verification {
  private static final int MOST_ITERATIONS = 100; // reaches a branch that is taken 1% of the time
  private static final long LONGEST_NANOS = 5_000_000_000L;
  private static final List<Verification> UNDER_WAY = new CopyOnWriteArrayList<>();

  private final List<Sampler> unreached;

  private Verification(HashTree workload) {
    var search = new SearchByClass<>(Sampler.class);
    workload.traverse(search);
    unreached = new CopyOnWriteArrayList<>(search.getSearchResults());
  }

  static Verification of(HashTree workload) {
    var verification = new Verification(workload);
    UNDER_WAY.add(verification);
    return verification;
  }

  static void reached(Sampler sampler) {
    for (Verification each : UNDER_WAY) {
      each.unreached.removeIf(other -> other == sampler); // samplers that are alike are equal
    }
  }

  /** The names, as the plan writes them, of the requests that the trial just over never came to. */
  static List<String> takeUnreached() {
    List<String> names = new ArrayList<>();
    for (Verification each : UNDER_WAY) {
      each.unreached.stream().filter(Verification::isRequest).forEach(s -> names.add(nameOf(s)));
    }
    UNDER_WAY.clear();
    return names;
  }

  boolean goesOn(Trial trial, int iterations) {
    Answers answers = trial.answers();
    if (iterations >= MOST_ITERATIONS || answers.anyFailed() || PlanErrors.anyOfSampler()) {
      return false;
    }
    return answers.isEmpty() || (!unreached.isEmpty() && trial.nanosSinceStart() < LONGEST_NANOS);
  }

  private static boolean isRequest(Sampler sampler) {
    return !(sampler instanceof DebugSampler
        || sampler instanceof TestAction
        || sampler.getPropertyAsBoolean("stackmeter.sends_nothing"));
  }

  private static String nameOf(Sampler sampler) {
    Object name = sampler.getProperty(TestElement.NAME).getObjectValue();
    return name instanceof CompoundVariable text ? text.getRawParameters() : sampler.getName();
  }
}
