{# stored/moves.sql: the key changes that carry values over, from this batch and from the destination's notes.
   Given:    changes and stored_notes (relations), key (names), changes_key
   Returns:  old_key and new_key (lists of text); gone and arrived (the _order of the delete and of the insert);
             whether it is stored; and the delete's place, with its hash and time if it is new.
             An insert that lacks values and has no delete to take them from has no old_key. #}
{% from "keys.sql" import as_text %}
WITH halves AS (
    SELECT
        {{ as_text(key) }} AS key, _op, _file, _row, _index, _position, _order,
        {{ "if(_old_key IS NOT NULL, " ~ as_text(key, "_old_key") ~ ", NULL)" if changes_key else "NULL::VARCHAR[]" }} AS old_key,
        if(_op = 'delete', {
            'key': {{ as_text(key) }}, 'order': _order, 'place': _place, 'hash': _hash,
            'time': {{ "_time" if history else "NULL" }}::VARCHAR
        }, NULL) AS gone
    FROM {{ changes }}
    WHERE _op = 'delete' OR (_missing IS NOT NULL AND (_op = 'insert' OR _old_key IS NOT NULL))
),
pairs AS (
    -- An update names its old key.
    SELECT arrival.key, arrival._order, arrival._position, departure.gone
    FROM halves AS arrival
    JOIN halves AS departure
      ON departure.key = arrival.old_key AND departure._file = arrival._file
     AND departure._row = arrival._row - 1 - 2 * arrival._index
    UNION ALL
    -- Debezium sends a delete and an insert that share nothing but their position.
    SELECT key, _order, _position, coalesce(
        last_value(gone IGNORE NULLS) OVER (PARTITION BY _position ORDER BY _file, _row),
        if(_position IS NOT NULL, last_value(gone IGNORE NULLS) OVER (PARTITION BY _position ORDER BY _file DESC, _row DESC), NULL)
    )
    FROM halves
    WHERE _op <> 'update'
    QUALIFY _op = 'insert'
)
SELECT
    gone.key AS old_key, key AS new_key, gone.order AS gone, _order AS arrived, false AS stored,
    _position AS position, gone.place, gone.hash, gone.time
FROM pairs
UNION ALL BY NAME
SELECT DISTINCT
    unnest(from_json(_filedge_detail, '{"old_key": ["VARCHAR"], "new_key": ["VARCHAR"], "gone": "VARCHAR", "arrived": "VARCHAR"}')),
    true AS stored, _place AS place
FROM {{ stored_notes }}
WHERE _filedge_note NOT LIKE 'deleted%'
