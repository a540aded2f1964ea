{# attach.sql: open the destination in the engine.
   Given: path, catalog (the name that the other templates use for it) and writes (false if it is only read) #}
ATTACH {{ path | literal }} AS {{ catalog | ident }} (TYPE duckdb{{ "" if writes else ", READ_ONLY" }});
