{# begin.sql: start a transaction. The file's lock already keeps other writers out. #}
-- The commit compresses new rows on every core. An insert would do it mostly on one.
SET enable_optimistic_write = false;
BEGIN;
