{# stage.sql: make a temporary table for the rows of rows.sql.
   Given: a write, or a read with keys (see apply/terms.sql) #}
{% set is_write = keys is undefined %}
DROP TABLE IF EXISTS pg_temp._filedge_plan;
CREATE TEMP TABLE _filedge_plan (
{% for column in (table.fields if is_write else keys) %}
    {{ column.field | ident }} {{ "INTEGER" if column.narrow else column.stored }}{{ "," if is_write or not loop.last else "" }}
{% endfor %}
{% if is_write %}
    _op TEXT
{% endif %}
) ON COMMIT DROP;
{% if is_write %}
CREATE TEMP SEQUENCE _filedge_inserts CACHE 100000 OWNED BY pg_temp._filedge_plan._op;
{% endif %}
