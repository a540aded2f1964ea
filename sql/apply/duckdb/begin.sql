{# begin.sql: start a transaction. The file's lock already keeps other writers out. #}
-- The commit will be a checkpoint, which is due anyway and needs no log. It compresses new rows on every core,
-- where an insert would do that mostly on one.
SET checkpoint_threshold = '1KB';
SET auto_checkpoint_skip_wal_threshold = 0;
SET enable_optimistic_write = false;
BEGIN;
