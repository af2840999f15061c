-- Sorting, grouping and text functions, with no input.
WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 900000)
SELECT count(*), max(total)
FROM (SELECT sum(length(printf('%d-%x', n, n * 7919))) AS total
      FROM numbers GROUP BY (n * 2654435761) % 50021);
