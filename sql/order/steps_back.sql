{# order/steps_back.sql: how many changes have a lower file or position than the one before. Most feeds have none.
   Their changes then rank as they stand, and their log cannot have restarted.
   Given:    staged (relation), first_rows, only_changes #}
SELECT count(*) AS count
FROM (
    SELECT {{ "_file < lag(_file) OVER () OR " if first_rows | length > 1 }}coalesce(_position, '') < lag(_position) OVER () AS steps_back
    FROM {{ staged }}
{% if not only_changes %}
    WHERE _op NOT IN ('skip', 'other', 'bad')
{% endif %}
)
WHERE steps_back
