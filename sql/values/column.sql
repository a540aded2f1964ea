{# values/column.sql: read text as a value of any column type.
   For one column:  {% from "values/column.sql" import typed, misfit %}
     typed(column, text):              the value, or NULL if the text does not fit
     misfit(column, text, connector):  the `_problem` if it does not fit, or if that destination cannot hold it; else NULL
   `column` is one of the pipeline's columns, and `text` any SQL that gives a VARCHAR.
   Neither looks at `required`. #}
{% from "problem.sql" import shown %}
{% from "values/parts.sql" import let %}
{% from "values/limits.sql" import when_unstorable %}
{% import "values/number.sql" as number %}
{% import "values/moment.sql" as moment %}
{% import "values/other.sql" as other %}
{% import "values/sequence.sql" as sequence %}
{% set readers = {"integer": number, "float": number, "decimal": number, "big_decimal": number,
                  "date": moment, "timestamp": moment, "time": moment,
                  "boolean": other, "uuid": other, "json": other, "bytes": other, "sequence": sequence} %}
{% set expected = {
    "integer": ["an integer", "a whole number"], "float": ["a number", "a number such as 12.5"],
    "decimal": ["a number", "a number such as 12.5"], "big_decimal": ["a number", "a number such as 12.5"],
    "date": ["a date", "a date such as 2026-05-01"], "timestamp": ["a timestamp", "a time such as 2026-05-01T10:00:00Z"],
    "time": ["a time of day", "a time such as 10:00:00"], "boolean": ["a boolean", "true or false"],
    "uuid": ["a UUID", "32 hex digits"], "json": ["JSON", "JSON text"], "bytes": ["bytes", "base64 or hex"],
    "sequence": ["a sequence", "a number or an ISO timestamp"]} %}

{% macro usual(field, text) -%}
    {{ readers[field.type].usual(field, text) }}
{%- endmacro %}

{% macro careful(field, text) -%}
CASE WHEN trim({{ text }}) <> '' THEN
    {{ readers[field.type].careful(field, text) | indent(4) }}
END
{%- endmacro %}

{# The `_problem` for the first that holds of the CASE arms that the caller writes. Each gives a list: the column, the
   value to quote (or NULL), the cause and the fix. #}
{% macro first_problem() -%}
invoke(
    lambda bad: CASE WHEN bad IS NOT NULL THEN json_object(
        'column', bad[1],
        'cause', concat_ws(' ', CASE WHEN bad[2] IS NOT NULL THEN {{ shown("bad[2]") }} END, bad[3]),
        'fix', bad[4]
    )::VARCHAR END,
    CASE
        {{ caller() | trim | indent(8) }}
    END)
{%- endmacro %}

{# The arm for text that gave no value. `reading` is what careful() gave, where it was asked. #}
{% macro when_misfit(field, text, value, reading=none) %}
    {% set noun, example = expected[field.type] %}
    {% set cause = ("is not " ~ noun ~ (" when it is read as " ~ field.format if field.format and not reading else "")) | literal %}
    {% set fix = ("correct it, or the column's `format`" if field.format else "write " ~ example ~ ", or change the column's `type`") | literal %}
    {% if reading %}
WHEN {{ value }} IS NULL AND trim({{ text }}) <> ''{{ " AND NOT " ~ moment.is_zero(text) if field.type in ["date", "timestamp"] }}
    THEN [{{ field.source | literal }}, {{ text }}] || coalesce({{ reading }}.why, [{{ cause }}, {{ fix }}])
    {% else %}
WHEN {{ value }} IS NULL AND {{ text }} <> ''
    THEN [{{ field.source | literal }}, {{ text }}, {{ cause }}, {{ fix }}]
    {% endif %}
{% endmacro %}

{% set any_spelling = {"numbers_only": false, "usual_only": false, "plain_iso": false, "no_strings": false, "described": false,
                       "decimal_mark": none, "commas": false, "container": "json"} %}

{% macro typed(column, text) -%}
    {% set field = dict(column, format="escaped" if column.type == "bytes" else none, **any_spelling) %}
    {% if column.type == "string" -%}
        {{ text }}
    {%- else -%}
{# Named first, since `text` may mention a column that has the name of a lambda's parameter further in. #}
        {%- call let("text", text) %}coalesce({{ usual(field, "text") }}, ({{ careful(field, "text") }}).value){% endcall %}
    {%- endif %}
{%- endmacro %}

{% macro misfit(column, text, connector=none) -%}
    {% set field = dict(column, source=column.dest, format="escaped" if column.type == "bytes" else none, **any_spelling) %}
    {% set arms %}
        {% if column.type != "string" %}
{{ when_misfit(field, "text", "value", "(" ~ careful(field, "text") ~ ")") -}}
        {% endif %}
{{ when_unstorable(field, "value", connector) }}
    {% endset %}
    {% if arms | trim -%}
        {% call let("text", text) %}
            {% call let("value", typed(column, "text")) %}{% call first_problem() %}{{ arms }}{% endcall %}{% endcall %}
        {% endcall %}
    {%- else -%}
        NULL::VARCHAR
    {%- endif %}
{%- endmacro %}
