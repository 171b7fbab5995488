package stackmeter.cache;

import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.FormParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import stackmeter.tomcat.ContentTypes;

/** The cache by REST. */
@Path("key/{key}")
public final class KeyResource {
  public record Entry(String key, String value) {}

  private final Cache cache;

  KeyResource(Cache cache) {
    this.cache = cache;
  }

  @GET
  @Produces(ContentTypes.JSON)
  public Entry get(@PathParam("key") String key) {
    return new Entry(key, cache.get(key));
  }

  @PUT
  public void put(
      @PathParam("key") String key,
      @FormParam("value") String value,
      @HeaderParam(Peers.HEADER) String fromPeer) {
    cache.put(key, value, origin(fromPeer));
  }

  @DELETE
  public void delete(@PathParam("key") String key, @HeaderParam(Peers.HEADER) String fromPeer) {
    cache.delete(key, origin(fromPeer));
  }

  private static Cache.Origin origin(String fromPeer) {
    return fromPeer == null ? Cache.Origin.CLIENT : Cache.Origin.PEER;
  }
}
