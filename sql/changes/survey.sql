{# changes/survey.sql: what must be known before the first row is written: tables, fields and the first bad row.
   Given:    input (relation), to, container, typed (the pipeline names the fields)
   Reads:    what changes/images.sql returns, not split; if typed, what cast.sql makes of that
   Returns:  a row for each table and list of fields, in the order in which they are first seen if numbered #}
{% from "problem.sql" import problem %}
WITH changes AS (
    SELECT
        _file,
        _record,
        _carried,
{% if typed %}
        []::VARCHAR[] AS names,
{% else %}
        if(_op IN ('skip', 'truncate'), [],
            list_concat(json_keys({{ "_after" if container == "json" else "to_json(_after)" }}), json_keys(_before))) AS names,
{% endif %}
{% if to == "maxwell" %}
        coalesce(_problem, CASE WHEN _op = 'truncate' THEN
            {{ problem("'Maxwell has no message for a truncate'", "'write debezium, canal or ogg instead'") }}
        END) AS problem
{% else %}
        _problem AS problem
{% endif %}
    FROM {{ input }}
    WHERE _op NOT IN ('skip', 'other') OR _problem IS NOT NULL
)
SELECT
    _carried."table" AS "table",
    concat_ws('.', _carried.database, _carried.schema, _carried."table") AS source,
    names,
    arg_min({'file': _file, 'record': _record, 'problem': problem::JSON}, coalesce(_carried.number, 0)) FILTER (problem IS NOT NULL) AS bad_row
FROM changes
GROUP BY _carried.database, _carried.schema, _carried."table", names
ORDER BY min(_carried.number)
