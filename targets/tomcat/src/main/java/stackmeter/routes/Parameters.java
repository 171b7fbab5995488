package stackmeter.routes;

import jakarta.ws.rs.core.Response.Status;
import java.util.regex.Pattern;
import stackmeter.tomcat.Problem;

/** Jersey's own conversion answers 404 to a malformed path parameter, where the routes say 400. */
final class Parameters {
  private static final Pattern DIGITS = Pattern.compile("\\d{1,10}");

  private Parameters() {}

  static int wholeNumber(String name, String text, int max) {
    if (!DIGITS.matcher(text).matches() || Long.parseLong(text) > max) {
      throw new Problem(Status.BAD_REQUEST, name + " must be a whole number from 0 to " + max);
    }
    return Integer.parseInt(text);
  }
}
