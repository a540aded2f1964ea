{# stored/wanted.sql: the keys whose stored rows this batch cannot do without.
   A change above all that the destination has seen cannot be stale, so an orderly feed wants none.
   Given:    input (relation: the changes), key (names), top (the highest position and path applied), and wants (which kinds) #}
{% from "keys.sql" import listed %}
SELECT DISTINCT {{ listed(key) }}
FROM {{ input }}
WHERE _op <> 'truncate'
{% if not wants.every_key %}
  AND (
{% if ordering == "sequence" %}
    (coalesce(_position, ''), path_of(_file)) <= (unhex('{{ top.position }}'), {{ top.path | literal }})
{% else %}
    path_of(_file) <= {{ top.path | literal }} OR _position < unhex('{{ top.position }}')
{% endif %}
{% if wants.deletes %}
    OR _op = 'delete'
{% endif %}
{% if wants.snapshots %}
    OR _snapshot
{% endif %}
{% if producer %}
    OR _missing IS NOT NULL
{% endif %}
  )
{% endif %}
