{# report/verify.sql: compare what the files add up to with what a destination table holds, value by value.
   Given:    expected and stored_rows (relations), table, connector, samples (how many rows of each kind to show)
   Returns:  a row for each of equal, missing, extra and differing that occurs: its count and, but for equal, some rows,
             each with its key and the columns that differ. Without a key, a row can only be missing or extra. #}
{% from "keys.sql" import listed, as_text %}
{% from "values/number.sql" import digits %}
{% from "values/parts.sql" import json_string %}
{% set key = table.key | map(attribute="field") | list %}
{% set compared = table.columns | rejectattr("dest", "in", ["_filedge_position", "_filedge_carried"]) | list %}
{# PostgreSQL gives JSON back in its own spelling. Numbers are compared as their digits, which a double would lose. #}
{% macro comparable(column, side) -%}
    {% set value = side ~ "." ~ column.field | ident %}
    {% if column.type == "json" and connector == "postgres" -%}
        try(json_normalize(array_to_string(list_transform(
            regexp_extract_all({{ value }}, '{{ json_string }}|-?\d[\d.eE+-]*|[^"\d-]+'),
            lambda token: if(regexp_matches(token, '^-?\d'), '{"#":"' || {{ digits("token") | indent(12) }} || '"}', token)
        ), '')))
    {%- elif column.dest == "_deleted" and soft -%}
        {{ value }} IS true
    {%- else -%}
        {{ value }}
    {%- endif %}
{%- endmacro %}
{% macro differs(column) -%}
    ({{ comparable(column, "wanted") }}) IS DISTINCT FROM ({{ comparable(column, "held") }})
{%- endmacro %}
WITH verdicts AS (
{% if key %}
    SELECT
        CASE
            WHEN held._filedge_there IS NULL THEN 'missing'
            WHEN wanted._op IS NULL THEN 'extra'
    {% for column in compared %}
            WHEN {{ differs(column) }} THEN 'differing'
    {% endfor %}
            ELSE 'equal'
        END AS kind,
        CASE WHEN kind <> 'equal' THEN {
            'key': {{ as_text(key) }},
            'columns': CASE WHEN kind = 'differing' THEN list_filter([
    {% for column in compared %}
                CASE WHEN {{ differs(column) }} THEN {
                    'column': {{ column.dest | literal }},
                    'expected': wanted.{{ column.field | ident }}::VARCHAR,
                    'found': held.{{ column.field | ident }}::VARCHAR
                } END,
    {% endfor %}
            ], lambda difference: difference IS NOT NULL) ELSE [] END
        } END AS example,
        1 AS count
    FROM (FROM {{ expected }} WHERE _op <> 'delete') AS wanted
    FULL JOIN (SELECT *, true AS _filedge_there FROM {{ stored_rows }}) AS held USING ({{ listed(key) }})
    -- Not every destination has a primary key.
    UNION ALL
    SELECT 'extra', {'key': {{ as_text(key) }}, 'columns': []}, count(*) - 1
    FROM {{ stored_rows }}
    GROUP BY {{ listed(key) }}
    HAVING count(*) > 1
{% else %}
    {% set fields = compared | map(attribute="field") | list %}
    SELECT
        CASE sign(sum(_index)) WHEN 0 THEN 'equal' WHEN 1 THEN 'missing' ELSE 'extra' END AS kind,
        CASE WHEN kind <> 'equal' THEN {'key': {{ as_text(fields) }}, 'columns': []} END AS example,
        if(kind = 'equal', count(*) // 2, abs(sum(_index))) AS count
    FROM (
    {% for side, sign in [(expected, 1), (stored_rows, -1)] %}
        SELECT
        {% for column in compared %}
            {{ comparable(column, side) }} AS {{ column.field | ident }},
        {% endfor %}
            {{ sign }} AS _index
        FROM {{ side }}
        {{ "UNION ALL" if loop.first }}
    {% endfor %}
    )
    GROUP BY {{ listed(fields) }}
{% endif %}
)
SELECT kind, sum(count) AS count, coalesce(min(example, {{ samples }}), []) AS rows FROM verdicts GROUP BY kind
