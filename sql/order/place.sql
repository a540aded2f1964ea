{# order/place.sql: where a change stands, as text that outlives its batch.
   A place is `position TAB path TAB row`, with `?` after a position that a snapshot may yet lift. Destinations
   store it as `_filedge_position`, so its form must not change. #}
{% from "lists.sql" import long_list %}

{# `_row` counts through the whole batch. This counts within the file, in hex digits that sort. #}
{% macro row_in_file(first_rows) -%}
    hex(4294967296 + _row - 2 * {{ long_list(first_rows, "BIGINT") }}[_file + 1])
{%- endmacro %}

{% macro arrival(first_rows) -%}
    concat(path_of(_file), chr(9), {{ row_in_file(first_rows) }})
{%- endmacro %}

{# A staged change's place, or with `ordering`, what order_of() makes of that. #}
{% macro place(first_rows, producer, ordering="sequence") -%}
    {% set first, second = ["hex(_position)", "path_of(_file)"] if ordering == "sequence" else ["path_of(_file)", "hex(_position)"] -%}
    concat({{ first }}, chr(9), {{ second }}, chr(9), {{ row_in_file(first_rows) }}{{ ", if(_follows_snapshot, '?', '')" if producer else "" }})
{%- endmacro %}

{% macro position_of(place) %}unhex(nullif(split_part({{ place }}, chr(9), 1), '')){% endmacro %}
{% macro path_in(place) %}split_part({{ place }}, chr(9), 2){% endmacro %}

{# A place as text that sorts by `cdc.ordering`. #}
{% macro order_of(place, ordering) -%}
    {% if ordering == "sequence" -%}
        {{ place }}
    {%- else -%}
        concat_ws(chr(9), {{ path_in(place) }}, split_part({{ place }}, chr(9), 1), split_part({{ place }}, chr(9), 3))
    {%- endif %}
{%- endmacro %}

{# A position, lifted to just after the latest snapshot that came before it. A transaction that was open while
   that snapshot began is streamed later, with a lower position, and must still win. #}
{% macro lifted(position, arrival, snapshots) -%}
    CASE
    {% for snapshot in snapshots | reverse %}
        WHEN {{ arrival }} >= {{ snapshot.arrival | literal }}
            THEN if({{ position }} <= unhex('{{ snapshot.position }}'), unhex('{{ snapshot.position }}') || {{ position }}, {{ position }})
    {% endfor %}
        ELSE {{ position }}
    END
{%- endmacro %}

{# A list with one position for each file, from hex. #}
{% macro for_file(positions) -%}
    list_transform({{ long_list(positions, "VARCHAR") }}, lambda position: unhex(position))[_file + 1]
{%- endmacro %}
