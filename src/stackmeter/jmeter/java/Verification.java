package stackmeter;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import org.apache.jmeter.samplers.Sampler;
import org.apache.jorphan.collections.HashTree;
import org.apache.jorphan.collections.SearchByClass;

/** Keeps one user going until it has run every sampler, as far as a few seconds allow. */
final class Verification {
  private static final int MOST_ITERATIONS = 100; // reaches a branch that is taken 1% of the time
  private static final long LONGEST_NANOS = 5_000_000_000L;

  private final Set<Sampler> unreached = Collections.newSetFromMap(new IdentityHashMap<>());

  Verification(HashTree workload) {
    var search = new SearchByClass<>(Sampler.class);
    workload.traverse(search);
    unreached.addAll(search.getSearchResults());
  }

  void reached(Sampler sampler) {
    unreached.remove(sampler);
  }

  boolean goesOn(Trial trial, int iterations) {
    Answers answers = trial.answers();
    if (iterations >= MOST_ITERATIONS || answers.anyFailed()) {
      return false;
    }
    return answers.isEmpty() || (!unreached.isEmpty() && trial.nanosSinceStart() < LONGEST_NANOS);
  }
}
