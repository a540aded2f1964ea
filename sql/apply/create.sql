{# create.sql: create a table that is missing.
   Given:    table (see terms.sql), new_file (the database is being created, so it has the newest storage format)
   Preserve: the key, which makes a batch cost by its size and not the table's. DuckDB is faster without an index. #}
{% from "apply/terms.sql" import names %}
{% if table.schema %}
{% include "apply/" ~ database ~ "/create_schema.sql" %}

{% endif %}
{% set has_primary_key = table.key and database != "duckdb" %}
{# Positions differ only in their last digits. zstd packs them to a sixth of the usual size, in less time. #}
{% set packs = new_file and database == "duckdb" %}
{# A row's new version that fits on the same page needs no index entry, which halves the cost of an update. #}
{% set leaves_room = database == "postgres" and table.key and not table.key[-1].dest is startingwith("_filedge_") %}
CREATE TABLE {{ table.path }} (
{% for column in table.columns %}
    {{ column.dest | ident }} {{ column.stored }}{{ " USING COMPRESSION zstd" if packs and column.dest == "_filedge_position" else "" }}{{ " NOT NULL" if has_primary_key and column in table.key else "" }}{{ "," if has_primary_key or not loop.last else "" }}
{% endfor %}
{% if has_primary_key %}
    PRIMARY KEY ({{ names(table.key) }})
{% endif %}
){{ " WITH (fillfactor = 60)" if leaves_room else "" }};
{% if table.key and database == "duckdb" %}
{% include "apply/duckdb/give_key.sql" %}
{% elif not table.key and database != "duckdb" %}
CREATE INDEX IF NOT EXISTS {{ (table.name ~ "_source_file_hash_idx") | ident }} ON {{ table.path }} (_source_file_hash);
{% endif %}
