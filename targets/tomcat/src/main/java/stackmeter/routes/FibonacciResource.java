package stackmeter.routes;

import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import stackmeter.tomcat.ContentTypes;

@Path("fibonacci/{n}")
public final class FibonacciResource {
  public record Term(int n, int value) {}

  private static final int MAX_N = 40;

  @GET
  @Produces(ContentTypes.JSON)
  public Term get(@PathParam("n") String text) {
    int n = Parameters.wholeNumber("n", text, MAX_N);
    return new Term(n, fibonacci(n));
  }

  private static int fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
  }
}
