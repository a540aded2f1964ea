{# read/parquet_schema.sql: the schemas of Parquet files.
   Given:    paths (with their glob characters escaped)
   Returns:  the nodes of each file's tree, depth first, in the order of the files #}
SELECT name, num_children, precision, duckdb_type FROM parquet_schema([{{ paths | map("literal") | join(", ") }}])
