{# commit.sql: end the transaction of begin.sql. #}
COMMIT;
