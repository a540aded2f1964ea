{# write_state.sql: note the batch, in its own transaction.
   Given: table (the path of _filedge_state), revision, and rows (pairs of a name and a state) #}
DELETE FROM {{ table.path }} WHERE destination_table IN ({{ rows | map("first") | map("literal") | join(", ") }});
INSERT INTO {{ table.path }} (destination_table, revision, state)
VALUES
{% for name, state in rows %}
    ({{ name | literal }}, {{ revision | literal }}, {{ state | literal }}){{ ";" if loop.last else "," }}
{% endfor %}
