{# changes.sql: the inserts, updates and deletes of one table, each with its rank. A key change becomes a delete as well.
   Given:    staged (relation), columns, key (names), ordering, changes_key, merging (stored rows will join them),
             in_order (no change ranks below the one before it), only_changes (every staged row is a sound one of those three)
   Returns:  every declared column (NULL for those with `sql`), the staged columns, and
             _row    rises through each file; a statement's deletes come before its inserts
             _order  the greater wins
             _hidden false
             _serial differs from change to change
             When merging, also _place and _hash, and _order is text that compares with what is stored. #}
{% from "types.sql" import engine_type %}
{% from "order/place.sql" import place %}
SELECT
    *,
{% for column in columns if column.sql %}
    NULL::{{ engine_type(column) }} AS {{ column.name | ident }},
{% endfor %}
{% if merging %}
    {{ place(first_rows, producer) }} AS _place,
    -- The suffix puts a change that is read again after its stored self.
    {{ place(first_rows, producer, ordering) }} || '+' AS _order,
    hash_of(_file) AS _hash,
    false AS _stored,
{% elif in_order and not changes_key %}
    _row AS _order,
{% elif ordering == "sequence" %}
    create_sort_key(_position, 'asc nulls first', _file, 'asc nulls first', _row, 'asc nulls first') AS _order,
{% else %}
    create_sort_key(_file, 'asc nulls first', _position, 'asc nulls first', _row, 'asc nulls first') AS _order,
{% endif %}
    false AS _hidden
FROM (
    SELECT *, 2 * rowid + 1 AS _row, _row AS _serial
    FROM {{ staged }}
{% if not only_changes %}
    WHERE _op NOT IN ('skip', 'other', 'bad'{{ "" if merging else ", 'truncate'" }}) AND _problem IS NULL
{% endif %}
{% if changes_key %}
    UNION ALL BY NAME
    SELECT
        unnest(_old_key), 'delete' AS _op, 2 * (rowid - _index) AS _row, 2 * rowid AS _serial,
        _file, _record, _position, _snapshot, _follows_snapshot, _ts{{ ", _time" if history else "" }}
    FROM {{ staged }}
    WHERE _old_key IS NOT NULL AND _op = 'update' AND _problem IS NULL
{% endif %}
)
