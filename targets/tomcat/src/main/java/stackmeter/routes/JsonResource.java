package stackmeter.routes;

import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import stackmeter.tomcat.ContentTypes;

@Path("json")
public final class JsonResource {
  public record Greeting(String message) {}

  @GET
  @Produces(ContentTypes.JSON)
  public Greeting get() {
    return new Greeting("Hello, World!");
  }
}
