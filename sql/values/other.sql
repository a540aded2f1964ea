{# values/other.sql: boolean, uuid, json and bytes (see values/parts.sql).
   Of the field: format, which for bytes is base64, hex, latin1, escaped (as DuckDB prints a BLOB) or none;
   no_strings (every value was nested JSON). #}
{% from "values/parts.sql" import let, why, fits, matches, json_string %}

{% macro from_hex(text) -%}
    CASE WHEN length({{ text }}) % 2 = 0 THEN try(unhex({{ text }})) END
{%- endmacro %}

{% macro usual(field, text) -%}
    {% if field.type == "boolean" -%}
        CASE WHEN {{ text }} IN ('true', 't', '1') THEN true WHEN {{ text }} IN ('false', 'f', '0') THEN false END
    {%- elif field.type == "uuid" -%}
        TRY_CAST({{ text }} AS UUID)
    {%- elif field.type == "json" and field.no_strings -%}
CASE WHEN NOT (contains({{ text }}, 'NaN') OR contains({{ text }}, 'Infinity'))
    OR NOT regexp_matches(regexp_replace({{ text }}, {{ json_string | literal }}, '0', 'g'), 'NaN|Infinity')
    THEN {{ text }}
END
    {%- elif field.type == "json" -%}
        {# DuckDB also takes NaN, Infinity and trailing commas, which are not JSON. #}
CASE WHEN try(json({{ text }}))::VARCHAR = {{ text }}
    AND NOT regexp_matches({{ text }}, '(?i)(^|[:,\[])-?(nan|inf)') THEN {{ text }} END
    {%- elif field.format == "base64" -%}
        try(from_base64({{ text }}))
    {%- elif field.format == "hex" -%}
        {{ from_hex(text) }}
    {%- elif field.format == "latin1" -%}
        CASE WHEN strlen({{ text }}) = length({{ text }}) THEN encode({{ text }}) END
    {%- elif field.format == "escaped" -%}
        TRY_CAST({{ text }} AS BLOB)
    {%- else -%}
        CASE WHEN {{ text }} = '' THEN ''::BLOB WHEN starts_with({{ text }}, '\x') THEN {{ from_hex(text ~ "[3:]") }} END
    {%- endif %}
{%- endmacro %}

{% macro careful(field, text) -%}
    {% if field.type == "boolean" -%}
        {% call let("word", "lower(trim(" ~ text ~ ", E' \\t\\r\\n'))") %}
{{ fits("CASE WHEN word IN ('true', 't', 'yes', 'y', 'on', '1') THEN true WHEN word IN ('false', 'f', 'no', 'n', 'off', '0') THEN false END") }}
        {% endcall %}
    {%- elif field.type == "uuid" -%}
        {{ fits("TRY_CAST(replace(lower(trim(" ~ text ~ ")), 'urn:uuid:', '') AS UUID)") }}
    {%- elif field.type == "json" -%}
{
    'value': CASE WHEN json_valid({{ text }})
        AND NOT regexp_matches(regexp_replace({{ text }}, {{ json_string | literal }}, '0', 'g'), '(?i)nan|inf|,\s*[\]}]')
        THEN regexp_replace({{ text }}, {{ ("(" ~ json_string ~ ")|\\s+") | literal }}, '\1', 'g')
    END,
    'why': {{ why("is not JSON", "correct it, or declare the column as `string`") }}
}
    {%- else -%}
{
    'value': CASE
        WHEN {{ matches(text, '\\\\x([0-9a-fA-F]{2})*' if field.format != "hex" else '(\\\\x|0[xX])([0-9a-fA-F]{2})*') }} THEN unhex({{ text }}[3:])
        {% if field.format == "base64" %}
        -- URL-safe, broken into lines, or not padded
        ELSE invoke(lambda bare: try(from_base64(bare || repeat('=', (4 - length(bare) % 4) % 4))),
            translate({{ text }}, E'-_ \r\n', '+/'))
        {% elif field.format == "latin1" %}
        WHEN {{ matches(text, '[\\x00-\\xff]*') }}
            THEN unhex(array_to_string([printf('%02x', unicode(letter)) FOR letter IN string_split({{ text }}, '')], ''))
        {% endif %}
    END,
    'why': {{ why("is not bytes in " ~ field.format if field.format else "does not say how its bytes are written",
                  "give the column the right `format`: `base64` or `hex`") }}
}
    {%- endif %}
{%- endmacro %}
