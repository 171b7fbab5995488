package stackmeter.routes;

import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import stackmeter.tomcat.ContentTypes;

@Path("page")
public final class PageResource {
  private final byte[] page;

  PageResource(byte[] page) {
    this.page = page;
  }

  @GET
  @Produces(ContentTypes.HTML)
  public byte[] get() {
    return page;
  }
}
