{# from_text.sql: in the engine, turn the text of stored rows into values.
   Given:    a read (see terms.sql). SQLite's rows are in _filedge_text; PostgreSQL's are in the file `csv`, whose
             longest row has `longest` bytes.
   Reads:    c0, c1 and so on, one for each column. Bytes are in hex.
   Returns:  the table `into`, with each column's field in its engine type
   Preserve: the error. A value that is rounded or read as NULL could pass for the right one. #}
{% from "types.sql" import engine_type %}
{% from "apply/terms.sql" import trimmed %}
{% macro cast(text, column) -%}
    {% if column.type == "bytes" -%}
        try(unhex({{ text }}))
    {%- elif column.type == "big_decimal" -%}
        {{ trimmed(text) }}
    {%- elif column.type in ["date", "timestamp"] and database == "postgres" -%}
        TRY_CAST(if(suffix({{ text }}, ' BC'), regexp_replace({{ text }}, '^(\S+)(.*) BC$', '\1 (BC)\2'), {{ text }}) AS {{ engine_type(column) }})
    {%- elif column.type == "timestamp" -%}
        {# Filedge 0.6.0 kept each offset. #}
        if({{ text }}[-6] IN ('+', '-') AND {{ text }}[-3] = ':' OR suffix({{ text }}, 'Z'), make_timestamp(epoch_us(TRY_CAST({{ text }} AS TIMESTAMPTZ))), TRY_CAST({{ text }} AS TIMESTAMP))
    {%- else -%}
        TRY_CAST({{ text }} AS {{ engine_type(column) }})
    {%- endif %}
{%- endmacro %}
{# A cast drops what it has no room for, and SQLite lets anything be stored. #}
{% macro exact(text, column) -%}
    {% set pattern = {
        "integer": "-?\\d+",
        "boolean": "[01]",
        "date": "-?(\\d+-\\d\\d-\\d\\d|infinity)",
        "time": "\\d\\d:\\d\\d:\\d\\d(\\.\\d{1,6})?",
        "timestamp": "-?(\\d+-\\d\\d-\\d\\d([T ]\\d\\d:\\d\\d:\\d\\d(\\.\\d{1,6})?(Z|[+-]\\d\\d:\\d\\d)?)?|infinity)",
        "decimal": "-?\\d+(\\.\\d{0," ~ column.scale | default(0) ~ "}0*)?",
    } %}
    {% if database == "sqlite" and column.type in pattern %}regexp_full_match({{ text }}, {{ pattern[column.type] | literal }}){% else %}true{% endif %}
{%- endmacro %}
{% set row %}
    {% for column in columns %}{% if column in table.key %}, {{ (" " ~ column.dest ~ "=") | literal }}, stored.c{{ loop.index0 }}{% endif %}{% endfor %}
{% endset %}
CREATE OR REPLACE TABLE {{ into | ident }} AS
SELECT
{% for column in columns %}
    {% set text = "stored.c" ~ loop.index0 %}
    {% if column.type in ["string", "json"] %}
    {{ text }} AS {{ column.field | ident }}{{ "" if loop.last else "," }}
    {% else %}
    coalesce(
        CASE WHEN {{ exact(text, column) }} THEN {{ cast(text, column) }} END,
        CASE WHEN {{ text }} IS NOT NULL THEN error(concat(
            'filedge cannot read ', to_json(left({{ text }}, 80)), {{ (" as the " ~ column.type ~ " `" ~ column.dest ~ "`") | literal }}
            {{- ", ' of the row'" ~ row | trim if table.key else "" }}
        )) END
    ) AS {{ column.field | ident }}{{ "" if loop.last else "," }}
    {% endif %}
{% endfor %}
{% if database == "sqlite" %}
FROM _filedge_text AS stored;

DROP TABLE _filedge_text;
{% else %}
FROM read_csv(
    {{ csv | replace("[", "[[]") | replace("*", "[*]") | replace("?", "[?]") | literal }},
    columns = { {%- for column in columns %}c{{ loop.index0 }}: 'VARCHAR'{{ "" if loop.last else ", " }}{% endfor -%} },
    auto_detect = false, header = false, delim = ',', quote = '"', escape = '"', new_line = '\n',
    allow_quoted_nulls = false, hive_partitioning = false, parallel = false,
    max_line_size = {{ longest + 1024 }}, buffer_size = {{ 4 * longest + 4000000 }}
) AS stored;
{% endif %}
