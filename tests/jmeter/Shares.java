package stackmeter;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Scanner;
import java.util.stream.IntStream;
import org.apache.jmeter.threads.JMeterVariables;

/**
 * Asks the barrier's own classes how they share a trial out. For each line "users iterations
 * workers" it prints, in JSON and by worker, each user's iterations and the numbers of the arrivals
 * that were sent.
 */
final class Shares {
  public static void main(String[] args) throws InterruptedException {
    for (var input = new Scanner(System.in); input.hasNext(); ) {
      String users = input.next();
      String iterations = input.next();
      int workers = input.nextInt();
      var closed = Map.of("users", users, "iterations", iterations);
      var open = Map.of("users", users, "iterations", iterations, "rate", "1e6", "patience", "600");
      var answer = new ArrayList<List<List<Integer>>>();
      for (int place = 0; place < workers; place++) {
        var share = new Share(place, workers);
        var trial = new Trial(closed, share, null);
        var shares = IntStream.range(0, trial.users()).map(trial::shareOf).boxed().toList();
        answer.add(List.of(shares, arrivals(new Arrivals(open, share))));
      }
      System.out.println(answer);
    }
  }

  private static List<Integer> arrivals(Arrivals arrivals) throws InterruptedException {
    List<Integer> numbers = Collections.synchronizedList(new ArrayList<>());
    Lifeline.inBackground(
        "user",
        () -> {
          try {
            for (var variables = new JMeterVariables(); arrivals.await(variables); ) {
              numbers.add(Integer.valueOf(variables.get("stackmeter_arrival")));
              arrivals.iterationEnded();
            }
          } catch (InterruptedException e) {
            throw new IllegalStateException(e);
          }
        });
    arrivals.dispatch(1, () -> false);
    return numbers;
  }
}
