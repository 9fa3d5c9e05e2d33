-- Exercises the parser, the planner, the B-tree, the sorter and the built-in functions.
-- Computed reals are rounded, since their last digit depends on the width of long double.

PRAGMA foreign_keys = ON;
PRAGMA temp_store = MEMORY;
CREATE TABLE customer(id INTEGER PRIMARY KEY, name TEXT COLLATE NOCASE, region INT, joined TEXT);
CREATE TABLE sale(
  id INTEGER PRIMARY KEY,
  customer INT REFERENCES customer ON DELETE CASCADE,
  quantity INT CHECK (quantity > 0),
  price REAL,
  note TEXT,
  total AS (quantity * price)
);
CREATE TABLE tally(region INT PRIMARY KEY, changes INT) WITHOUT ROWID;
CREATE TRIGGER count_changes AFTER UPDATE ON sale BEGIN
  INSERT INTO tally SELECT region, 1 FROM customer WHERE id = new.customer
  ON CONFLICT DO UPDATE SET changes = changes + 1;
END;

BEGIN;
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2000)
INSERT INTO customer
SELECT i, printf('%c%x-%d', char(65 + i % 26), i * 2654435761 % 65521, i), i * i % 13,
       date('2001-01-01', '+' || (i * 7 % 5000) || ' days') FROM n;
WITH RECURSIVE n(i, r) AS (
  SELECT 1, 42 UNION ALL SELECT i + 1, (r * 1103515245 + 12345) % 2147483648 FROM n WHERE i < 40000)
INSERT INTO sale SELECT i, (r >> 8) % 2000 + 1, r % 9 + 1, (r >> 4) % 4000 / 4.0,
                        CASE WHEN r % 11 THEN hex(r) END FROM n;
CREATE INDEX sale_by_customer ON sale(customer, price DESC);
CREATE INDEX large_sales ON sale(substr(note, 1, 6)) WHERE quantity > 6;
COMMIT;
ANALYZE;

SELECT region, count(*), sum(quantity), round(avg(total), 3), min(note), max(name)
FROM sale JOIN customer ON customer.id = sale.customer GROUP BY region ORDER BY 4 DESC;
SELECT strftime('%Y', joined) AS year, count(DISTINCT quantity), total(price)
FROM customer LEFT JOIN sale ON customer.id = sale.customer AND price > 990 GROUP BY year;
SELECT * FROM (
  SELECT id, rank() OVER w, sum(quantity) OVER (w ROWS 3 PRECEDING), lag(price) OVER w
  FROM sale WHERE id < 12000 WINDOW w AS (PARTITION BY customer % 50 ORDER BY price, id))
WHERE id % 997 = 0 ORDER BY id;
SELECT count(*) FROM sale WHERE note LIKE '%31_3%' OR note GLOB '*3[5-7]30';
SELECT name FROM customer c
WHERE (SELECT max(total) FROM sale WHERE customer = c.id) < 3000 ORDER BY name LIMIT 10;
SELECT count(*) FROM (SELECT customer FROM sale WHERE price < 20
  INTERSECT SELECT id FROM customer WHERE region IN (1, 3, 9)
  EXCEPT SELECT customer FROM sale WHERE price > 980);
SELECT sum(value ->> '$.r'), max(value ->> '$.n') FROM json_each(
  (SELECT json_group_array(json_object('n', name, 'r', region)) FROM customer));
SELECT json_patch('{"a":[1,2.5e3],"b":null}', '{"b":{"c":"\u00e4"}}'), hex(jsonb('[1,"x",true]'));
SELECT 9223372036854775807 + 1, -7 / 2, -7 % 3, 1 << 63, CAST(1e30 AS INT), CAST('12.5x' AS REAL),
       printf('%,d %10.4f %e %q', 1234567890123, 2.0 / 3, 1e-200, 'it''s'), quote(x'00ff'),
       datetime(1e9, 'unixepoch', 'start of month', 'weekday 3'), unicode('€'), 1 / 0;

SAVEPOINT attempt;
DELETE FROM customer WHERE id % 5 = 0;
SELECT count(*) FROM sale;
ROLLBACK TO attempt;
RELEASE attempt;
UPDATE sale SET price = price * 1.5, note = replace(note, '3', 'three') WHERE id % 7 = 0;
SELECT group_concat(region || ':' || changes, ' ' ORDER BY region) FROM tally;
ALTER TABLE sale RENAME COLUMN note TO remark;
DELETE FROM sale WHERE id % 10007 = 0 RETURNING id, remark;
VACUUM;
PRAGMA integrity_check;
SELECT count(*), total(total), sum(length(remark)) FROM sale;
