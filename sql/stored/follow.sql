{# stored/follow.sql: also want the keys that wanted rows have moved to or from, so that a late change meets the whole chain.
   Given:    wanted and moves (relations), key_columns #}
{% from "types.sql" import engine_type %}
INSERT INTO {{ wanted }}
SELECT {% for column in key_columns %}key[{{ loop.index }}]::{{ engine_type(column) }}{{ ", " if not loop.last else "" }}{% endfor %}

FROM (SELECT unnest([old_key, new_key]) AS key FROM {{ moves }} WHERE stored)
EXCEPT
FROM {{ wanted }};
