-- The table of data/records.sql, row for row. An empty line ends each statement.
CREATE TABLE records (
  id INT PRIMARY KEY,
  code CHAR(12) NOT NULL,
  name VARCHAR(64) NOT NULL,
  city VARCHAR(64) NOT NULL,
  quantity INT NOT NULL
);

ALTER TABLE records OWNER TO stackmeter;

INSERT INTO records
SELECT
  id,
  LEFT(ENCODE(SHA256(CONVERT_TO('record-' || id, 'UTF8')), 'hex'), 12),
  (ARRAY['Oat biscuits', 'Crème brûlée', 'Black tea', 'Fish & <chips>', 'Jalapeño relish',
         'Olive oil', 'Green tea 🍵'])[1 + id % 7],
  (ARRAY['Lisbon', 'Zürich', 'Nairobi', 'Toronto', '東京', 'Chennai', 'Kraków', 'Lima',
         'Αθήνα', 'Sydney', 'Oslo'])[1 + id % 11],
  id * 7919 % 1000
FROM GENERATE_SERIES(1, 10000) AS id;

VACUUM (FREEZE, ANALYZE);
