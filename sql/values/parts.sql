{# values/parts.sql: what the templates in values/ are written with. Each of those has, for some types:
     usual(field, text):    the value if the text is in the usual spelling, else NULL. It runs on every row.
     careful(field, text):  {value, why} for any text that is not blank. It, or its value, is NULL where the text does not fit,
                            and why() may then say more than that it is not of the type. #}

{# The pattern of a string in JSON text. #}
{% set json_string = '"(?:[^"\\\\]|\\\\.)*"' %}

{# Names a value, so that it is worked out once. Write name['member']: in name.member, a column of that name would win. #}
{% macro let(name, value) -%}
invoke(lambda {{ name }}:
    {{ caller() | trim | indent(4) }},
    {{ value | trim | indent(4) }})
{%- endmacro %}

{% macro why(cause, fix) -%}
    [{{ cause | literal }}, {{ fix | literal }}]
{%- endmacro %}

{% macro fits(value) -%}
    {'value': {{ value }}, 'why': NULL::VARCHAR[]}
{%- endmacro %}

{% macro refused(cause, fix) -%}
    {'value': NULL, 'why': {{ why(cause, fix) }}}
{%- endmacro %}

{% macro matches(text, pattern) -%}
    regexp_full_match({{ text }}, {{ pattern | literal }})
{%- endmacro %}

{# The text as a BIGINT, if that is how a BIGINT is written. A cast alone takes 1.5 and 0x10. #}
{% macro whole(text) -%}
    invoke(lambda n: CASE WHEN n::VARCHAR = {{ text }} THEN n END, TRY_CAST({{ text }} AS BIGINT))
{%- endmacro %}
