{# report/shares.sql: how evenly a feed's changes are spread over its tables.
   Given:    input (relation: what feed.sql returns)
   Returns:  one row: the share of the largest table, from 0 to 1 #}
SELECT coalesce(max(changes) / sum(changes), 1) AS largest
FROM (SELECT count(*) AS changes FROM {{ input }} GROUP BY _table_name)
