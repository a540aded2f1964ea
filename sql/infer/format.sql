{# infer/format.sql: the producer's format that most of the first messages are in. `init` and `inspect` ask it.
   Given:    input (relation, as message.sql leaves it), seen(path) (for recognise.sql)
   Reads:    json, _key, _connect
   Returns:  format, in at most one row; none for plain rows #}
{% from "recognise.sql" import when_recognised %}
WITH recognised AS (
    SELECT CASE
        {% call(format) when_recognised() %}{{ format | literal }}{% endcall %}
        WHEN _connect IS NOT NULL OR _key IS NOT NULL THEN 'kafka-connect'
    END AS format
    FROM (SELECT * FROM {{ input }} LIMIT 2000)
)
SELECT format
FROM recognised
WHERE format IS NOT NULL
GROUP BY format
-- Any producer's heartbeat may come in a Connect wrapper.
ORDER BY format = 'kafka-connect', count(*) DESC, format
LIMIT 1
