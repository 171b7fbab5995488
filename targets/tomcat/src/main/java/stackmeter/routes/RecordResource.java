package stackmeter.routes;

import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Response.Status;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import javax.sql.DataSource;
import stackmeter.tomcat.ContentTypes;
import stackmeter.tomcat.Problem;

@Path("records/{id}")
public final class RecordResource {
  private static final String QUERY =
      "SELECT id, code, name, city, quantity FROM records WHERE id = ?";

  private final DataSource database;

  RecordResource(DataSource database) {
    this.database = database;
  }

  @GET
  @Produces(ContentTypes.JSON)
  public Row get(@PathParam("id") String text) throws SQLException {
    int id = Parameters.wholeNumber("id", text, Integer.MAX_VALUE);
    try (Connection connection = database.getConnection();
        PreparedStatement query = connection.prepareStatement(QUERY)) {
      query.setInt(1, id);
      try (ResultSet row = query.executeQuery()) {
        if (!row.next()) {
          throw new Problem(Status.NOT_FOUND, "no record has the id " + id);
        }
        return Row.at(row);
      }
    }
  }
}
