# What a message means does not depend on which files share its batch.
pipeline:
  format: debezium
  dest_table: t
  cdc: {keys: [id]}
  columns: [{source: id, type: integer}]
only: [sqlite]
cases:
  a_file_of_tombstones_deletes_from_flattened_rows:
    steps:
      - land: {1.json: "{\"id\":1}\n{\"id\":2}"}
      - land: {2.json: '{"topic":"t","partition":0,"offset":2,"key":"{\"id\":1}","payload":null}'}
        tables: {t: [{id: 2}]}
  a_bare_row_is_no_envelope:
    steps:
      - land: {1.json: '{"op":"c","after":{"id":1}}'}
      - {land: {2.json: '{"id":5}'}, exit: 1, stderr: "2.json:1"}
  a_file_of_tombstones_is_skipped_where_deletes_are_rewritten:
    pipeline: {format: kafka-connect}
    steps:
      - land: {1.json: '{"id":1,"__deleted":"false"}'}
      - {land: {2.json: "null"}, tables: {t: [{id: 1}]}}
  a_restart_is_seen_in_the_middle_of_a_transaction:
    steps:
      - land: {1.json: '{"op":"c","after":{"id":1},"source":{"file":"bin.9","pos":500,"ts_ms":1000}}'}
      - land:
          2.json: |
            {"op":"c","after":{"id":2},"source":{"file":"bin.1","pos":4,"ts_ms":9000}}
            {"op":"d","before":{"id":1},"source":{"file":"bin.1","pos":8,"ts_ms":9000}}
        exit: 1
        stderr: --new-log
      - command: requeue 2.json --new-log
      - tables: {t: [{id: 2}]}
  quotes_in_the_names_of_fields_and_files_stay_text:
    pipeline: {columns: [{source: id, type: integer}, {source: "it's \\ <b>", dest: odd, type: integer}]}
    steps:
      - land:
          "1',\",": '{"op":"c","after":{"id":1,"it''s \\ <b>":5}}'
          "2.json": '{"op":"c","after":{"id":2,"it''s \\ <b>":6}}'
        tables: {t: [{id: 1, odd: 5}, {id: 2, odd: 6}]}
