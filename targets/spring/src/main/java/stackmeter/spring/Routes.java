package stackmeter.spring;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.servlet.ModelAndView;
import stackmeter.spring.Records.Row;

@RestController
final class Routes {
  record Greeting(String message) {}

  record Term(int n, int value) {}

  private static final Pattern DIGITS = Pattern.compile("\\d{1,10}");
  private static final int MAX_N = 40;
  private static final int MAX_ROWS = 1000;

  private final Records records;
  private final byte[] page;

  Routes(Records records, @Value("${DATA_DIR}") String dataFolder) throws IOException {
    this.records = records;
    this.page = Files.readAllBytes(Path.of(dataFolder, "page.html"));
  }

  @GetMapping("/health")
  Map<String, String> health() {
    return Map.of("status", "ok");
  }

  @GetMapping(path = "/page", produces = "text/html; charset=utf-8")
  byte[] page() {
    return page;
  }

  @GetMapping("/json")
  Greeting greeting() {
    return new Greeting("Hello, World!");
  }

  @GetMapping("/records/{id}")
  Row find(@PathVariable String id) {
    return records
        .find(wholeNumber(id, Integer.MAX_VALUE))
        .orElseThrow(() -> new ResponseStatusException(HttpStatus.NOT_FOUND, "no such record"));
  }

  @GetMapping("/table/{rows}")
  ModelAndView table(@PathVariable String rows) {
    List<Row> byCode =
        records.first(wholeNumber(rows, MAX_ROWS)).stream()
            .sorted(Comparator.comparing(Row::code))
            .toList();
    return new ModelAndView("table", "records", byCode);
  }

  @GetMapping("/fibonacci/{text}")
  Term term(@PathVariable String text) {
    int n = wholeNumber(text, MAX_N);
    return new Term(n, fibonacci(n));
  }

  @ExceptionHandler
  ResponseEntity<Map<String, String>> refuse(ResponseStatusException problem) {
    return ResponseEntity.status(problem.getStatusCode())
        .body(Map.of("error", problem.getReason()));
  }

  /** Spring's own conversion would also accept "+5", " 5" and "0x5". */
  private static int wholeNumber(String text, int max) {
    if (!DIGITS.matcher(text).matches() || Long.parseLong(text) > max) {
      throw new ResponseStatusException(
          HttpStatus.BAD_REQUEST, "expected a whole number from 0 to " + max);
    }
    return Integer.parseInt(text);
  }

  /** Slow on purpose: every target does the same work. */
  private static int fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
  }
}
