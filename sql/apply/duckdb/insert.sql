{# insert.sql: add the new rows and the replaced ones.
   Given: a write (see apply/terms.sql) #}
{% from "apply/terms.sql" import names, value %}
{% if upserts > 1000000 %}
-- So many rows would take too much memory until the commit.
SET enable_optimistic_write = true;
{% endif %}
INSERT INTO {{ table.path }} ({{ names(table.columns) }})
SELECT {% for column in table.columns %}{{ value(column, ingested_at) }}{{ "" if loop.last else ", " }}{% endfor +%}
FROM {{ input | ident }} AS plan{{ "\nWHERE plan._op <> 'delete'" if table.key else "" }};
