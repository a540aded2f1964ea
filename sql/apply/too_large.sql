{# too_large.sql: in the engine, look for a value that a column of 32 bits cannot hold.
   Given:   table and input (see terms.sql), where some column is narrow
   Returns: the column and the value, or no row #}
{% for column in table.fields if column.narrow %}
    {% set value = "plan." ~ column.field | ident %}
SELECT {{ column.dest | literal }} AS "column", {{ value }} AS value
FROM {{ input | ident }} AS plan
WHERE {{ value }} NOT BETWEEN -2147483648 AND 2147483647
{{ "LIMIT 1" if loop.last else "UNION ALL" }}
{% endfor %}
