{# read/parquet_pages.sql: read every value of a Parquet file, which fails if a page is damaged.
   Given:    path (with its glob characters escaped) #}
SELECT max(hash(COLUMNS(*))) FROM read_parquet({{ path | literal }})
