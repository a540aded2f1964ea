{# fields.sql: take the text of each field that the pipeline names out of the row, and settle the operation.
   Given:    input (relation), container, format, fields (the columns that have a source, then undeclared parts of the
             sequence), operation (a field, or none), operations (cdc.operations, or none), operations_place,
             paths (JSON pointers: `row` below _after, `message` below json, `key` below _before), partial (whether a
             change may leave values out), placeholders, exact, undeclared, lacking, own_decoder
             members: none, or for each of paths.row the name and type under which the row is taken as a struct, and
             structure: the same for json_transform. parsed_rows: _after and _before are such structs already.
             A field has a name, a source, a role ("key", "sequence" or "value"), and places: where it may be, best first.
             carries: the input has the column _carried, to be handed on
   Reads:    the change-row shape of message.sql
   Returns:  "text_<name>" for each field (its value, if it is `typed`), NULL where the change has no use for it; "text_old_<name>" for each part of
             the key that an update changes; and what cast.sql hands on: _file, _record, _index, _op, _problem, _position, _ts,
             _undeclared and, under a producer's format, _source, _snapshot, _follows_snapshot and _missing #}
{% from "problem.sql" import problem, shown %}
{% from "producers.sql" import parsed %}
{% from "values/exact.sql" import mark, pointers, unmark, unmark_all %}
{% from "values/connect.sql" import decoded, entries %}
{% macro list_of(texts) -%}
    [{{ texts | map("literal") | join(", ") }}]
{%- endmacro %}
{% macro extract(image, paths) -%}
    {{ unmark_all("json_extract_string(" ~ image ~ ", " ~ pointers(paths, exact) ~ ")", exact) }}
{%- endmacro %}
{% macro member(row, index) -%}
    {% set member = members[index - 1] %}
    {% set value = row ~ "." ~ member.name | ident %}
    {% if member.type == "JSON" -%}
        {{ unmark("(" ~ value ~ " ->> '$')" if member.quoted else value ~ "::VARCHAR", exact) }}
    {%- else -%}
        {{ unmark(value, exact) if member.type == "VARCHAR" else value }}
    {%- endif %}
{%- endmacro %}
{% macro listed(within, index) -%}
    {{ member("_row_values", index) if members and within == "row" else "_" ~ within ~ "_values[" ~ index ~ "]" }}
{%- endmacro %}
{% macro at(place) -%}
    {% if place.within == "cell" and place.pointer -%}
        {% set always = {"exponents": true} %}
        {% set json = "try(" ~ mark("_after." ~ place.cell | ident, always) ~ ")" %}
        {{- unmark("json_extract_string(" ~ json ~ ", " ~ pointers([place.pointer], always) ~ ")[1]", always) }}
    {%- elif place.within == "cell" and place.utf8 -%}
        try(decode(unhex(_after.{{ place.cell | ident }}[3:])))
    {%- elif place.within == "cell" -%}
        _after.{{ place.cell | ident }}
    {%- elif place.deletes_only -%}
        if(_op = 'delete', {{ listed(place.within, place.index) }}, NULL)
    {%- else -%}
        {{ listed(place.within, place.index) }}
    {%- endif %}
{%- endmacro %}
{% macro first_of(places) -%}
    {% if places | length > 1 %}coalesce({% endif %}
    {%- for place in places %}{{ at(place) }}{{ ", " if not loop.last }}{% else %}NULL::VARCHAR{% endfor %}
    {%- if places | length > 1 %}){% endif %}
{%- endmacro %}
{% macro has_exact_name(field) -%}
    json_exists(_after, {{ field.places[0].pointer | literal }})
{%- endmacro %}
{% macro text_of(field) -%}
    {% if field.rivals -%}
        if({{ has_exact_name(field) }}, {{ at(field.places[0]) }}, {{ first_of(field.places[1:]) }})
    {%- else -%}
        {{ first_of(field.places) }}
    {%- endif %}
{%- endmacro %}
{% macro is_unchanged(field) -%}
    coalesce({% for place in field.places if place.within == "row" %}_unavailable[{{ place.index }}], {% endfor %}_partial)
{%- endmacro %}
{% macro earlier(field) -%}
    {% if parsed_rows -%}
        {{ member("_before", field.places[0].index) }}
    {%- else -%}
        {% if field.earlier | length > 1 %}coalesce({% endif %}
        {%- for index in field.earlier %}_key_values[{{ index }}]{{ ", " if not loop.last }}{% endfor %}
        {%- if field.earlier | length > 1 %}){% endif %}
    {%- endif %}
{%- endmacro %}
{% macro operation_for(text, spellings) -%}
    {% for op in ["insert", "update", "delete"] if spellings[op] | reject("none") | list %}
    WHEN {{ text }} IN ({{ spellings[op] | reject("none") | map("literal") | join(", ") }}) THEN '{{ op }}'
    {% endfor %}
{%- endmacro %}
{% set ops = ["insert", "update", "delete"] %}
WITH extracted AS (
    SELECT
        _file, _record, _index, _op, _problem, _position, _ts, _after,{{ " _carried," if carries }}
{% if format.producer %}
        _before, _partial IS true AS _partial, _snapshot, _follows_snapshot,
        CASE WHEN _table IS NOT NULL THEN concat_ws('.', _database, _schema, _table) END AS _source,
    {% if fields | selectattr("encodings") | rejectattr("agreed") | list %}
        {{ entries() | indent(8) }} AS _entries,
    {% endif %}
{% endif %}
{% if parsed_rows %}
        _after AS _row_values,
{% elif members %}
        {{ parsed(structure, "_after") }} AS _row_values,
{% elif paths.row %}
        {{ extract("_after", paths.row) }} AS _row_values,
{% endif %}
{% if paths.message %}
        {{ extract("json", paths.message) }} AS _message_values,
{% endif %}
{% if paths.key and not parsed_rows %}
        CASE WHEN _op IN ('insert', 'update') THEN {{ extract("_before", paths.key) }} END AS _key_values,
{% endif %}
    FROM {{ input }}
{% if operations %}
    {% set text = text_of(operation) %}
), operated AS (
    SELECT
        * REPLACE (
            CASE
                WHEN _op IN ('skip', 'truncate', 'other') THEN _op
                {{ operation_for(text, operations) | trim | indent(12) }}
    {% for op in ops if none in operations[op] %}
                WHEN {{ text }} IS NULL THEN '{{ op }}'
    {% endfor %}
                {{ operation_for("lower(trim(" ~ text ~ "))", loose_operations) | trim | indent(12) }}
            END AS _op
        )
    FROM extracted
{% endif %}
), judged AS (
    SELECT
        *,
        _op IN ('insert', 'update') AS _has_row,
        _op IN ('insert', 'update', 'delete') AS _has_key,
{% if partial and paths.row %}
    {% set texts = "_row_texts" if members else "_row_values" %}
    {% if members and placeholders %}
        [{% for each in members %}{{ member("_row_values", loop.index) if each.type in ["VARCHAR", "JSON"] else "NULL::VARCHAR" }}{{ ", " if not loop.last }}{% endfor %}] AS _row_texts,
    {% endif %}
        -- For each path: true if it holds a placeholder, false if anything else, NULL if it is absent.
        CASE WHEN _partial{{ " OR list_has_any(" ~ texts ~ ", " ~ list_of(placeholders) ~ ")" if placeholders }} THEN
            list_transform(json_exists(_after, {{ pointers(paths.row, exact) }}), lambda present, i: CASE WHEN present THEN
                {{ "coalesce(" ~ texts ~ "[i] IN " ~ list_of(placeholders) ~ ", false)" if placeholders else "false" }} END)
        END AS _unavailable,
{% endif %}
    FROM {{ "operated" if operations else "extracted" }}
)
SELECT
{% for field in fields %}
    {% set may_lack = partial and field.in_row %}
    {% set wanted = "_has_row" if field.role == "value" else "(_has_key OR _op = 'truncate')" if field.orders else "_has_key" %}
    {% set value = decoded(field, text_of(field), "_after") %}
    {% if may_lack and field.earlier %}
    CASE WHEN {{ wanted }} THEN if({{ is_unchanged(field) }},
        {{ decoded(field, earlier(field), "_before") | indent(8) }},
        {{ value | indent(8) }})
    END AS {{ ("text_" ~ field.alias) | ident }},
    {% else %}
        {% set supplied = " AND NOT " ~ is_unchanged(field) if may_lack and placeholders else "" %}
    CASE WHEN {{ wanted }}{{ supplied }} THEN {{ value | indent(4) }} END AS {{ ("text_" ~ field.alias) | ident }},
    {% endif %}
    {% if field.earlier %}
    CASE WHEN _op = 'update' AND {{ earlier(field) }} <> {{ text_of(field) }}::VARCHAR
        {% if placeholders %}
        AND {{ earlier(field) }} NOT IN {{ list_of(placeholders) }}
        {% endif %}
        THEN {{ decoded(field, earlier(field), "_before") | indent(8) }}
    END AS {{ ("text_" ~ field.old_alias) | ident }},
    {% endif %}
{% endfor %}
    _file, _record, _index, coalesce(_op, 'insert') AS _op, _position, _ts,{{ " _carried," if carries }}
{% if format.producer %}
    _source, _snapshot, _follows_snapshot,
    {% set lacking_values = fields | selectattr("in_row") | selectattr("role", "eq", "value") | list %}
    {% if partial and lacking_values %}
    CASE WHEN _has_row AND _unavailable IS NOT NULL THEN nullif(list_filter([
        {% for field in lacking_values %}
        if({{ is_unchanged(field) }}, {{ field.name | literal }}, NULL){{ "," if not loop.last }}
        {% endfor %}
    ], lambda name: name IS NOT NULL), []) END AS _missing,
    {% else %}
    NULL::VARCHAR[] AS _missing,
    {% endif %}
{% endif %}
{% if undeclared and undeclared.per_row %}
    CASE WHEN _has_row THEN nullif(list_filter(json_keys(_after), lambda name:
        lower(trim(name)) NOT IN ({{ undeclared.known | map("literal") | join(", ") }})
    {% for prefix in undeclared.metadata %}
        AND NOT starts_with(lower(name), {{ prefix | literal }})
    {% endfor %}
    ), []) END AS _undeclared,
{% elif undeclared and undeclared.by_file %}
    CASE _file{% for file, names in undeclared.by_file %} WHEN {{ file }} THEN {{ list_of(names) }}{% endfor %} END AS _undeclared,
{% elif undeclared %}
    NULL::VARCHAR[] AS _undeclared,
{% endif %}
    CASE
        WHEN _problem IS NOT NULL THEN _problem
{% if lacking %}
        WHEN _has_key THEN {{ problem(lacking.cause | literal, lacking.fix | literal) }}
{% endif %}
{% if operations %}
        WHEN _op IS NULL THEN {{ problem(
            "if(" ~ text_of(operation) ~ " IS NULL, 'the operation is null or absent', "
                ~ "'unknown operation ' || " ~ shown(text_of(operation)) ~ ")",
            (operations_place ~ " knows " ~ (operations.insert + operations.update + operations.delete) | reject("none") | join(", ")
                ~ "; add this one under `cdc.operations`, or correct it") | literal,
            operation.source) }}
{% endif %}
{% if own_decoder %}
        WHEN coalesce(_op, '') NOT IN ('insert', 'update', 'delete', 'truncate', 'skip', 'other') THEN {{ problem(
            ("decode/" ~ format.name ~ ".sql gave the _op ") | literal ~ " || " ~ shown("_op"),
            "'it must give insert, update, delete, truncate or skip'") }}
{% endif %}
{% for field in fields + ([operation] if operation else []) %}
    {% if field.spellings | length > 1 %}
        WHEN {{ "_has_row" if field.role == "value" else "_has_key" }} AND NOT {{ has_exact_name(field) }}
            AND list_count([{% for index in field.spellings %}{{ listed("row", index) }}{{ ", " if not loop.last }}{% endfor %}]) > 1
            THEN {{ problem("'the record has this field twice, in different spellings'",
                            "'remove one, or give the exact name as the `source`'", field.source) }}
    {% endif %}
    {% for place in field.places if place.utf8 %}
        WHEN {{ "_has_row" if field.role == "value" else "_has_key" }} AND _after.{{ place.cell | ident }} IS NOT NULL AND {{ at(place) }} IS NULL
            THEN {{ problem("'the bytes are not UTF-8 text'", "'declare the column with `type: bytes`'", field.source) }}
    {% endfor %}
{% endfor %}
    END AS _problem
FROM judged
