package stackmeter.routes;

import static stackmeter.tomcat.WebServer.setting;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.sql.DataSource;
import org.apache.catalina.LifecycleException;
import stackmeter.tomcat.WebServer;

/** The target jersey. */
public final class RoutesServer {
  private static final int DATABASE_TIMEOUT_MILLIS = 10_000;

  private RoutesServer() {}

  public static void main(String[] args) throws IOException, LifecycleException {
    byte[] page = Files.readAllBytes(Path.of(setting("DATA_DIR"), "page.html"));
    WebServer server = new WebServer();
    DataSource database = database();
    server.addResources(
        new PageResource(page),
        new RecordResource(database),
        new FibonacciResource(),
        new JsonResource(),
        new TableResource(database));
    server.run();
  }

  private static DataSource database() {
    HikariConfig pool = new HikariConfig();
    pool.setJdbcUrl(
        "jdbc:mysql://%s:%s/%s"
            .formatted(setting("DB_HOST"), setting("DB_PORT"), setting("DB_NAME")));
    pool.setUsername(setting("DB_USER"));
    pool.setPassword(setting("DB_PASSWORD"));
    pool.setMaximumPoolSize(Integer.parseInt(setting("DB_POOL_SIZE")));
    // The other targets reach MySQL without TLS, so the password goes under the server's key.
    pool.addDataSourceProperty("sslMode", "DISABLED");
    pool.addDataSourceProperty("allowPublicKeyRetrieval", "true");
    // Connector/J would otherwise wait for ever, and the pool for 30 s.
    pool.addDataSourceProperty("connectTimeout", Integer.toString(DATABASE_TIMEOUT_MILLIS));
    pool.addDataSourceProperty("socketTimeout", Integer.toString(DATABASE_TIMEOUT_MILLIS));
    pool.setConnectionTimeout(DATABASE_TIMEOUT_MILLIS);
    return new HikariDataSource(pool);
  }
}
