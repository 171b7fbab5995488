package stackmeter.tomcat;

import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;
import java.util.Map;

/** A refusal, which Jersey answers with its status and a JSON message. */
public final class Problem extends WebApplicationException {
  private static final long serialVersionUID = 1L;

  public Problem(Response.Status status, String message) {
    super(
        message,
        Response.status(status).type(ContentTypes.JSON).entity(Map.of("error", message)).build());
  }
}
