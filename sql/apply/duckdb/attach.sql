{# attach.sql: open the destination in the engine.
   Given:    path, catalog (the name that the other templates use for it) and writes (false if it is only read)
   Preserve: the settings. They make each commit a checkpoint, which is due anyway when the file is closed, and which
             makes writing the log needless. #}
{% if writes %}
SET checkpoint_threshold = '1KB';
SET auto_checkpoint_skip_wal_threshold = 0;
{% endif %}
ATTACH {{ path | literal }} AS {{ catalog | ident }} (TYPE duckdb{{ "" if writes else ", READ_ONLY" }});
