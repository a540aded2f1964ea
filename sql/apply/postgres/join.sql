{# join.sql: settle how the table of stage.sql is joined to the stored one.
   Given:    table (see apply/terms.sql), and rows: how many have been copied
   Preserve: the choice. Neither table may have statistics, and a wrong guess costs by the table or by its square.
             A few rows a page go through the index. For more, one pass over the table is quicker, but only while
             their hash table fits in memory: each further part of it would write every page again. #}
SELECT
    set_config('enable_nestloop', by_index::text, true),
    set_config('enable_hashjoin', (NOT by_index)::text, true),
    set_config('enable_mergejoin', 'false', true)
FROM (
    SELECT
        {{ rows }} < 8 * coalesce(sum(pg_relation_size(relid)), pg_relation_size({{ table.path | literal }})) / 8192
        OR pg_relation_size('pg_temp._filedge_plan') > 2 * pg_size_bytes(current_setting('work_mem')) AS by_index
    FROM pg_partition_tree({{ table.path | literal }})
) AS size;
