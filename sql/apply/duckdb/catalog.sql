{# catalog.sql: describe the stored tables. DuckDB takes as long over one as over all.
   Returns: for each column its schema, table, name and type, and 'yes' if it is in the primary key, and in the key of
            give_key.sql #}
SELECT
    schema_name,
    table_name,
    column_name,
    data_type,
    CASE WHEN list_contains(primary_key, column_name) THEN 'yes' END,
    CASE WHEN list_contains(json_extract_string(lower(given_key), '$[*]'), lower(column_name)) THEN 'yes' END
FROM (
    SELECT *, max(CASE WHEN prefix(comment, 'filedge key: ') THEN substr(comment, 14) END) OVER (PARTITION BY table_oid) AS given_key
    FROM duckdb_columns()
    WHERE database_name = '_filedge_destination'
)
LEFT JOIN (
    SELECT table_oid, constraint_column_names AS primary_key FROM duckdb_constraints() WHERE constraint_type = 'PRIMARY KEY'
) USING (table_oid)
ORDER BY table_oid, column_index;
