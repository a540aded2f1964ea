{# catalog.sql: describe a stored table.
   Given:   table (its name)
   Returns: for each column its schema, table, name and type, and 'yes' if it is in the primary key, and in the index
            of give_key.sql #}
SELECT
    {{ table.schema | literal }},
    {{ table.name | literal }},
    name,
    replace(type, ' ', ''),
    iif(pk, 'yes', 'no'),
    iif(name IN (
        SELECT part.name
        FROM pragma_index_list({{ table.name | literal }}) AS list, pragma_index_info(list.name) AS part
        WHERE list.name GLOB '_filedge_key_*'
    ), 'yes', 'no')
FROM pragma_table_info({{ table.name | literal }});
