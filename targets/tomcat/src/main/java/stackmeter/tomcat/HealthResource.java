package stackmeter.tomcat;

import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import java.util.Map;

@Path("health")
public final class HealthResource {
  @GET
  @Produces(ContentTypes.JSON)
  public Map<String, String> health() {
    return Map.of("status", "ok");
  }
}
