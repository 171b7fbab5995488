package stackmeter.routes;

import java.sql.ResultSet;
import java.sql.SQLException;

/** A row of the records table. */
public record Row(int id, String code, String name, String city, int quantity) {
  static Row at(ResultSet row) throws SQLException {
    return new Row(
        row.getInt("id"),
        row.getString("code"),
        row.getString("name"),
        row.getString("city"),
        row.getInt("quantity"));
  }
}
