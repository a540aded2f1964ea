{# stored/open_versions.sql: for a batch that is newer than all that is stored, put each key's open version before its
   changes. That is all that history.sql needs of the past, and no rank has to be spelled out as text.
   Given:    input (relation: the checked changes), stored_versions (relation)
   Returns:  what history.sql reads. A stored version has no _order. #}
{% from "order/place.sql" import place %}
SELECT
    *, hash_of(_file) AS _hash, {{ place(first_rows, producer) }} AS _place,
    NULL::VARCHAR AS _carried, false AS _stored
FROM {{ input }}
UNION ALL BY NAME
SELECT *, 'update' AS _op, -1 - rowid AS _serial, true AS _stored
FROM {{ stored_versions }}
