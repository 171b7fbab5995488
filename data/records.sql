-- The 10,000 records behind /records/{id} and /table/{rows}. Every value follows from the id, so
-- each run has the same table. record-ids.csv lists each id with its code. One name in seven needs
-- escaping in HTML.
SET NAMES utf8mb4;
SET SESSION cte_max_recursion_depth = 10000;

CREATE TABLE records (
  id INT PRIMARY KEY,
  code CHAR(12) NOT NULL,
  name VARCHAR(64) NOT NULL,
  city VARCHAR(64) NOT NULL,
  quantity INT NOT NULL
) CHARACTER SET utf8mb4;

INSERT INTO records
WITH RECURSIVE ids (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM ids WHERE id < 10000)
SELECT
  id,
  LEFT(SHA2(CONCAT('record-', id), 256), 12),
  ELT(1 + id % 7, 'Oat biscuits', 'Crème brûlée', 'Black tea', 'Fish & <chips>',
      'Jalapeño relish', 'Olive oil', 'Green tea 🍵'),
  ELT(1 + id % 11, 'Lisbon', 'Zürich', 'Nairobi', 'Toronto', '東京', 'Chennai', 'Kraków', 'Lima',
      'Αθήνα', 'Sydney', 'Oslo'),
  id * 7919 % 1000
FROM ids;
