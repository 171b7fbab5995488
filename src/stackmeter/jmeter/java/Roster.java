package stackmeter;

import java.util.Arrays;
import java.util.List;

/**
 * Which thread group each user of a trial is in, and how many iterations it sends. Users are
 * numbered across all workers, and one stays in its group whatever the level.
 */
final class Roster {
  private final int[] groupOf;
  private final int[] numberInGroup;
  private final int[] sizes;

  /** Each next user goes where it is most lacking, so every level keeps the proportions. */
  Roster(double[] weights, int users) {
    groupOf = new int[users];
    numberInGroup = new int[users];
    sizes = new int[weights.length];
    for (int user = 0; user < users; user++) {
      groupOf[user] = neediest(weights, sizes);
      numberInGroup[user] = sizes[groupOf[user]]++;
    }
  }

  static Roster of(List<Workload.Part> parts, int users) {
    return new Roster(parts.stream().mapToDouble(part -> part.group().users()).toArray(), users);
  }

  /** Adams's method: every group gets one first, and the weights' own total gives just them. */
  static int neediest(double[] weights, int[] counts) {
    int neediest = 0;
    for (int group = 1; group < weights.length; group++) {
      if (weights[group] * counts[neediest] > weights[neediest] * counts[group]) {
        neediest = group;
      }
    }
    return neediest;
  }

  int groupOf(int user) {
    return groupOf[user];
  }

  int numberInGroup(int user) {
    return numberInGroup[user];
  }

  int sizeOf(int group) {
    return sizes[group];
  }

  /** In proportion to each group's loops. They add up exactly, and no user is left with none. */
  int[] shares(int iterations, int[] loops) {
    int users = groupOf.length;
    int[] shares = new int[users];
    if (Arrays.stream(loops).distinct().count() == 1 || iterations <= users) {
      Arrays.setAll(shares, user -> new Share(user, users).of(iterations));
      return shares;
    }
    long total = Arrays.stream(groupOf).mapToLong(group -> loops[group]).sum();
    int least = (long) iterations * Arrays.stream(loops).min().orElse(0) < total ? 1 : 0;
    long spare = iterations - (long) least * users;
    long sum = 0;
    long given = 0;
    for (int user = 0; user < users; user++) {
      sum += loops[groupOf[user]];
      shares[user] = least + (int) (spare * sum / total - given);
      given = spare * sum / total;
    }
    return shares;
  }
}
