package stackmeter.spring;

import java.util.List;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** The records table. */
@Repository
public class Records {
  public record Row(int id, String code, String name, String city, int quantity) {}

  private static final String SELECT = "SELECT id, code, name, city, quantity FROM records";

  private final JdbcClient database;

  Records(JdbcClient database) {
    this.database = database;
  }

  public Optional<Row> find(int id) {
    return database.sql(SELECT + " WHERE id = ?").param(id).query(Row.class).optional();
  }

  public List<Row> first(int count) {
    return database.sql(SELECT + " WHERE id <= ?").param(count).query(Row.class).list();
  }
}
