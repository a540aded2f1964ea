{# read_state.sql: what the last batch of some tables left.
   Given:   table (the path of _filedge_state) and names
   Returns: the name, revision and state of those that have a row #}
SELECT destination_table, revision, state FROM {{ table.path }} WHERE destination_table IN ({{ names | map("literal") | join(", ") }});
