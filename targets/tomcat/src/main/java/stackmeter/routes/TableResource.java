package stackmeter.routes;

import com.github.mustachejava.DefaultMustacheFactory;
import com.github.mustachejava.Mustache;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import java.io.StringWriter;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import stackmeter.tomcat.ContentTypes;

@Path("table/{rows}")
public final class TableResource {
  private static final int MAX_ROWS = 1000;
  private static final String QUERY =
      "SELECT id, code, name, city, quantity FROM records WHERE id <= ?";

  private final Mustache table = new DefaultMustacheFactory().compile("templates/table.mustache");
  private final DataSource database;

  TableResource(DataSource database) {
    this.database = database;
  }

  @GET
  @Produces(ContentTypes.HTML)
  public String get(@PathParam("rows") String text) throws SQLException {
    List<Row> records = first(Parameters.wholeNumber("rows", text, MAX_ROWS));
    records.sort(Comparator.comparing(Row::code));
    Map<String, Object> model = Map.of("records", records, "count", records.size());
    return table.execute(new StringWriter(), model).toString();
  }

  private List<Row> first(int count) throws SQLException {
    try (Connection connection = database.getConnection();
        PreparedStatement query = connection.prepareStatement(QUERY)) {
      query.setInt(1, count);
      try (ResultSet rows = query.executeQuery()) {
        List<Row> records = new ArrayList<>();
        while (rows.next()) {
          records.add(Row.at(rows));
        }
        return records;
      }
    }
  }
}
