{# select.sql: copy stored rows into the engine.
   Given:   a read (see apply/terms.sql)
   Returns: the table `into`, with each column's field in its engine type #}
{% from "types.sql" import engine_type %}
{% from "apply/terms.sql" import same_key %}
CREATE OR REPLACE TABLE {{ into | ident }} AS
SELECT
{% for column in columns %}
    {{ "NULL" if column.missing else "stored." ~ column.dest | ident }}::{{ engine_type(column) }} AS {{ column.field | ident }}{{ "" if loop.last else "," }}
{% endfor %}
FROM {{ table.path }} AS stored
{%- if input +%}
SEMI JOIN {{ input | ident }} AS plan ON {{ same_key(keys) }}
{%- endif %}
{%- if open_only +%}
WHERE stored._valid_to IS NULL
{%- endif %};
