{# order/files.sql: name the batch's files by their index, `_file`.
   Given:    paths (each file's rank as text) and hashes, in the order of the files #}
{% from "lists.sql" import long_list %}
CREATE OR REPLACE MACRO path_of(file) AS {{ long_list(paths, "VARCHAR") }}[file + 1];
CREATE OR REPLACE MACRO hash_of(file) AS {{ long_list(hashes, "VARCHAR") }}[file + 1];
