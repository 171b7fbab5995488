package stackmeter;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Scanner;
import java.util.stream.IntStream;
import org.apache.jmeter.threads.JMeterVariables;

/**
 * Asks the barrier's own classes how they share a trial out. For each line "users iterations
 * workers threads loops", where the last two list the thread groups' own, it prints in JSON and by
 * worker: each user's iterations, the numbers of the arrivals that were sent, and each user's
 * group.
 */
final class Shares {
  public static void main(String[] args) throws InterruptedException {
    for (var input = new Scanner(System.in); input.hasNext(); ) {
      String users = input.next();
      String iterations = input.next();
      int workers = input.nextInt();
      var open = Map.of("users", users, "iterations", iterations, "rate", "1e6", "patience", "600");
      int count = Integer.parseInt(users);
      var roster = new Roster(numbers(input.next()).asDoubleStream().toArray(), count);
      int[] all = roster.shares(Integer.parseInt(iterations), numbers(input.next()).toArray());
      var answer = new ArrayList<List<List<Integer>>>();
      for (int place = 0; place < workers; place++) {
        var share = new Share(place, workers);
        var own = IntStream.range(0, share.of(count)).map(share::number).boxed().toList();
        var shares = own.stream().map(user -> all[user]).toList();
        var groups = own.stream().map(roster::groupOf).toList();
        answer.add(List.of(shares, arrivals(new Arrivals(open, share, new double[] {1})), groups));
      }
      System.out.println(answer);
    }
  }

  private static IntStream numbers(String list) {
    return Arrays.stream(list.split(",")).mapToInt(Integer::parseInt);
  }

  private static List<Integer> arrivals(Arrivals arrivals) throws InterruptedException {
    List<Integer> numbers = Collections.synchronizedList(new ArrayList<>());
    Lifeline.inBackground(
        "user",
        () -> {
          try {
            for (var variables = new JMeterVariables(); arrivals.await(0, variables); ) {
              numbers.add(Integer.valueOf(variables.get("stackmeter_arrival")));
              arrivals.iterationEnded();
            }
          } catch (InterruptedException e) {
            throw new IllegalStateException(e);
          }
        });
    arrivals.dispatch(List.of(1), () -> false);
    return numbers;
  }
}
