-- A telephone switch's log: no key, and a call every ten minutes from 1 to 3 March.
CREATE TABLE call (started_at DATETIME, line TEXT, seconds INTEGER);
CREATE INDEX call_started_at ON call (started_at);

WITH RECURSIVE counter(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM counter WHERE n < 431)
INSERT INTO call
SELECT datetime('2025-03-01', (n * 10) || ' minutes'), iif(n % 3 = 0, 'sales', 'support'), 60
FROM counter;
