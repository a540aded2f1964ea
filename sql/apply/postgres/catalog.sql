{# catalog.sql: describe a stored table.
   Given:   table (its schema, name and path)
   Returns: for each column its schema, table, name and type, and 'yes' if it is in the primary key, and in the index
            of give_key.sql #}
SELECT
    {% for name in [table.schema, table.name] %}{{ "E" ~ name | replace("\\", "\\\\") | literal if name else "NULL" }}, {% endfor +%}
    attname,
    format_type(atttypid, atttypmod),
    (SELECT 'yes' FROM pg_index WHERE indrelid = attrelid AND attnum = ANY (indkey) AND indisprimary),
    (SELECT 'yes' FROM pg_index WHERE indrelid = attrelid AND attnum = ANY (indkey) AND strpos(indexrelid::regclass::text, '_filedge_key_') > 0 LIMIT 1)
FROM pg_attribute
WHERE attrelid = to_regclass(E{{ table.path | replace("\\", "\\\\") | literal }}) AND attnum > 0 AND NOT attisdropped
ORDER BY attnum;
