{# fold.sql: fill each partial image with the values that its row had at that position.
   It runs only for a batch that has partial images, or that touches a stored one.
   Given:    input (relation), key (names), moves (relation: key changes, or none),
             partial (names that some change lacks) and carried (those that some stored row lacked)
   Reads:    _missing (the names that a change lacks), _carried, _stored, _op, _hidden, _order
   Returns:  the same rows and columns, filled in, with
             _carried  JSON: for each missing name, the _order of the change that supplied it, or null
             _unknown  how many values no change has supplied yet
             _stored   false for a stored row that has gained a value, and so must be written again
             _kept     the names whose values come from stored rows #}
{% from "keys.sql" import as_text, pointer %}
{% macro lacks(name) %}list_contains(_missing, {{ name | literal }}){% endmacro %}
WITH RECURSIVE involved AS (
    SELECT {{ as_text(key) }} AS _filedge_key FROM {{ input }} WHERE _missing IS NOT NULL
{% if moves %}
    UNION
    SELECT unnest([old_key, new_key]) FROM {{ moves }} WHERE old_key IS NOT NULL
{% endif %}
),
keyed AS (
    SELECT *, {{ as_text(key) }} AS _filedge_key, _op = 'delete' AND NOT _hidden AS _filedge_ends FROM {{ input }}
),
-- A row lives from one delete of its key to the next. _cut, the delete before, names that life.
lives AS (
    SELECT
        *,
        coalesce(last_value(if(_filedge_ends, _order, NULL) IGNORE NULLS) OVER earlier, '') AS _cut,
{% if carried %}
        coalesce(last_value(if(_filedge_ends AND NOT _stored, _order, NULL) IGNORE NULLS) OVER earlier, '') AS _filedge_new_cut,
        coalesce(last_value(if(_truncated AND NOT _stored, _order, NULL) IGNORE NULLS) OVER earlier, '') AS _filedge_new_truncate,
{% endif %}
    FROM keyed
    SEMI JOIN involved USING (_filedge_key)
    WINDOW earlier AS (PARTITION BY _filedge_key ORDER BY _order ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
),
{% if moves %}
-- A key change begins a life, in which another goes on. All the lives of such a chain take the name of its first.
-- A stored _order has lost its closing +. A key change is news if the destination has no copy of it.
moved AS (
    SELECT
        old_key, new_key, rtrim(gone, '+') AS gone, rtrim(arrived, '+') AS arrived, split_part(place, chr(9), 1) AS position,
        NOT bool_or(stored) OVER (PARTITION BY old_key, new_key, position) AS is_news
    FROM {{ moves }}
),
arrivals AS (
    SELECT moved.*
    FROM moved
    ASOF LEFT JOIN (SELECT _filedge_key, _order FROM lives) AS last ON last._filedge_key = old_key AND gone > last._order
    -- One that is delivered again finds nothing left to carry. It has the same position, which may have been lifted.
    WHERE old_key IS NOT NULL AND NOT EXISTS (
        FROM moved AS copy
        WHERE (copy.old_key, copy.new_key, copy.gone) = (moved.old_key, moved.new_key, rtrim(last._order, '+'))
          AND suffix(moved.position, copy.position)
    )
),
births AS (
    SELECT _filedge_key AS key, _order FROM lives WHERE _filedge_ends
    UNION
    SELECT new_key, arrived FROM arrivals
),
links AS (
    SELECT (new_key, arrived) AS life, min((old_key, coalesce(births._order, ''))) AS parent, max(if(is_news, arrived, '')) AS news
    FROM arrivals
    ASOF LEFT JOIN births ON births.key = old_key AND gone > births._order
    -- An old key whose delete was not read has only changes of a later life here.
    WHERE old_key IN (SELECT _filedge_key FROM lives WHERE _filedge_ends)
    GROUP BY 1
),
chains (_life, _filedge_first, _filedge_news) AS (
    SELECT life, parent, news FROM links WHERE NOT EXISTS (FROM links AS earlier WHERE earlier.life = links.parent)
    UNION ALL
    SELECT life, _filedge_first, greatest(_filedge_news, news) FROM chains JOIN links ON links.parent = chains._life
),
{% endif %}
-- _filedge_began is the delete after which a row began. _filedge_void is the last thing in this batch that cut it
-- off from its past. A stored value from before either no longer counts.
chained AS (
{% if moves %}
    SELECT
        lives.*,
        coalesce(_filedge_first, (_filedge_key, greatest(_cut, _filedge_since))) AS _filedge_chain,
        -- A row that came by a key change whose old key was not read began further back.
        if(_filedge_chain[2] IN (SELECT arrived FROM arrivals), '', _filedge_chain[2]) AS _filedge_began,
    {% if carried %}
        if(_life IS NULL, _filedge_new_cut, greatest(_filedge_new_truncate, _filedge_news)) AS _filedge_void,
    {% endif %}
    FROM lives
    ASOF LEFT JOIN (SELECT DISTINCT new_key AS _filedge_to, arrived AS _filedge_since FROM arrivals)
        ON _filedge_to = _filedge_key AND _order >= _filedge_since
    LEFT JOIN chains ON _life = (_filedge_key, greatest(_cut, _filedge_since))
{% else %}
    SELECT *, (_filedge_key, _cut) AS _filedge_chain, _cut AS _filedge_began{{ ", _filedge_new_cut AS _filedge_void" if carried }}
    FROM lives
{% endif %}
),
supplied AS (
    SELECT *, {
{% for name in partial %}
    {% set own = "{'order': _order, 'value': " ~ name | ident ~ ", 'stored': _stored}" %}
    {% set supplier = "(_carried ->> " ~ pointer(name) ~ ")" %}
        {{ name | literal }}: {{ "greatest" if name in carried else "" }}(
            last_value(if(_filedge_ends OR {{ lacks(name) }}, NULL, {{ own }}) IGNORE NULLS) OVER life{{ "," if name in carried else "" }}
    {% if name in carried %}
            -- A stored row speaks for the change that it took the value from.
            last_value(if({{ supplier }} > greatest(_filedge_began, _filedge_void),
                {{ own | replace("_order", supplier, 1) }}, NULL) IGNORE NULLS) OVER life
    {% endif %}
        ),
{% endfor %}
    } AS _values
    FROM chained
    WINDOW life AS (PARTITION BY _filedge_chain ORDER BY _order ROWS UNBOUNDED PRECEDING)
),
traced AS (
    SELECT *, list_transform(_missing, lambda _filedge_name: CASE _filedge_name
{% for name in partial %}
        WHEN {{ name | literal }} THEN _values.{{ name | ident }}.order
{% endfor %}
    END) AS _filedge_suppliers,
    -- After a delete a value is known to be gone, which an older change must not undo.
    to_json(map(
        _missing, list_transform(_filedge_suppliers, lambda _filedge_order: coalesce(_filedge_order, nullif(_filedge_began, '')))
    ))::VARCHAR AS _filedge_carried
    FROM supplied
)
SELECT
    * EXCLUDE (
        _cut, _values, _filedge_key, _filedge_ends, _filedge_suppliers, _filedge_carried, _filedge_chain, _filedge_began
        {{- ", _filedge_new_cut, _filedge_new_truncate, _filedge_void" if carried else "" }}
    )
    REPLACE (
{% for name in partial %}
        if({{ lacks(name) }}, _values.{{ name | ident }}.value, {{ name | ident }}) AS {{ name | ident }},
{% endfor %}
        _filedge_carried AS _carried,
        (len(_missing) - list_count(_filedge_suppliers))::INTEGER AS _unknown,
        _stored AND _filedge_carried IS NOT DISTINCT FROM _carried AS _stored
    ),
    [
{% for column in columns if column.source %}
        if({{ "_values." ~ column.name | ident ~ ".stored" if column.name in partial else "_stored" }}, {{ column.name | literal }}, NULL),
{% endfor %}
    ] AS _kept
FROM traced
UNION ALL BY NAME
SELECT * EXCLUDE (_filedge_key, _filedge_ends) FROM keyed ANTI JOIN involved USING (_filedge_key)
