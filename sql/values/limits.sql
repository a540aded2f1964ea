{# values/limits.sql: values that are sound, but that the destination would refuse or change.
   when_unstorable(field, value, connector) gives an arm for first_problem() of values/column.sql; for most columns, none. #}
{% from "values/parts.sql" import json_string %}
{% set names = {"sqlite": "SQLite", "postgres": "PostgreSQL", "bigquery": "BigQuery", "databricks": "Databricks"} %}

{% macro when_unstorable(field, value, connector) %}
    {% macro when(what, fix="correct it, or declare the column as `string`") %}
WHEN {{ caller() | trim }}
    THEN [{{ field.source | literal }}, {{ value }}::VARCHAR, '{{ what }}, which {{ names[connector] }} cannot hold', '{{ fix }}']
    {% endmacro %}
    {% if connector == "postgres" and field.type == "string" %}
        {% call when("has a NUL character", "remove it from the file") %}contains({{ value }}, chr(0)){% endcall %}
        {% if field.role is defined and field.role == "key" %}
            {% call when("is a key of over 2,600 bytes", "choose a shorter key") %}strlen({{ value }}) > 2600{% endcall %}
        {% endif %}
    {% elif connector == "postgres" and field.type == "json" %}
        {% call when("has a NUL character") %}
            contains({{ value }}, '\u0000') AND contains(replace({{ value }}, '\\', ''), '\u0000')
        {% endcall %}
        {% call when("has a number with an exponent of five digits") %}
            regexp_matches({{ value }}, '\d[eE][+-]?[1-9]\d{4}')
                AND regexp_matches(regexp_replace({{ value }}, {{ json_string | literal }}, '', 'g'), '[eE][+-]?[1-9]\d{4}')
        {% endcall %}
    {% elif connector == "postgres" and field.type == "big_decimal" %}
        {% call when("is a very long number") %}
            strlen({{ value }}) > 16383 AND (strlen(split_part({{ value }}, '.', 1)) > 131072 OR strlen(split_part({{ value }}, '.', 2)) > 16383)
        {% endcall %}
    {% elif connector == "postgres" and field.type in ["date", "timestamp"] %}
        {% call when("is outside the years 4714 BC to 5874897") %}({{ value }} < '4714-11-24 (BC)'{{ " OR " ~ value ~ " > '5874897-12-31'" if field.type == "date" else "" }}) AND isfinite({{ value }}){% endcall %}
    {% elif connector == "sqlite" and field.type == "float" %}
        {% call when("is not a number") %}isnan({{ value }}){% endcall %}
    {% elif connector in ["bigquery", "databricks"] and field.type in ["date", "timestamp"] %}
        {% call when("is outside the years 1 to 9999") %}{{ value }} < '0001-01-01' OR {{ value }} >= '10000-01-01'{% endcall %}
    {% elif connector == "bigquery" and field.type == "time" %}
        {% call when("is the end of the day") %}{{ value }} = TIME '24:00:00'{% endcall %}
    {% endif %}
{% endmacro %}
