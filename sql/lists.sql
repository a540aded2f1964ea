{# lists.sql: a constant list that may have an element for each of thousands of files.
   DuckDB takes milliseconds to parse and bind such a list, each time, and none to read it from one string. #}
{% macro long_list(values, type) -%}
    from_json({{ ("[" ~ values | map("tojson") | join(",\n    " if type == "VARCHAR" else ", ") ~ "]") | literal }}, '["{{ type }}"]')
{%- endmacro %}
