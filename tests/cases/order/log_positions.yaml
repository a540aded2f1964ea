# What the positions in a producer's messages decide, within a run and across runs.
pipeline:
  format: ogg
  dest_table: t
  cdc: {keys: [id]}
  columns:
    - {source: id, type: integer}
    - {source: a, type: string, required: false}
    - {source: b, type: string, required: false}
cases:
  a_truncate_empties_the_table_at_its_position:
    steps:
      - land:
          1.json: |
            {"op_type":"I","pos":"1","after":{"id":1,"a":"before"}}
            {"op_type":"I","pos":"7","after":{"id":2,"a":"after"}}
      - land:
          2.json: |
            {"op_type":"T","pos":"5"}
        tables: {t: [{id: 2, a: after}]}
      - remove: [1.json, 2.json]
        land:
          3.json: |
            {"op_type":"I","pos":"4","after":{"id":3,"a":"before"}}
            {"op_type":"I","pos":"6","after":{"id":4,"a":"after"}}
        json: {stale: 1}
        tables: {t: [{id: 2, a: after}, {id: 4, a: after}]}

  a_partial_image_keeps_what_it_leaves_out:
    steps:
      - land:
          1.json: |
            {"op_type":"I","pos":"1","after":{"id":1,"a":"a1","b":"b1"}}
            {"op_type":"I","pos":"2","after":{"id":2,"a":"a1","b":"b1"}}
            {"op_type":"U","pos":"3","after":{"id":1,"a":"a2"}}
        tables: {t: [{id: 1, a: a2, b: b1}, {id: 2, a: a1, b: b1}]}
      - remove: 1.json
        land:
          2.json: |
            {"op_type":"U","pos":"4","after":{"id":1,"b":"b2"}}
            {"op_type":"U","pos":"5","after":{"id":2,"a":null}}
            {"op_type":"U","pos":"6","after":{"id":2,"b":"b2"}}
        tables: {t: [{id: 1, a: a2, b: b2}, {id: 2, a: null, b: b2}]}

  a_value_is_filled_when_its_change_arrives:
    steps:
      - land:
          3.json: |
            {"op_type":"U","pos":"3","after":{"id":1,"a":"a3"}}
        tables: {t: [{id: 1, a: a3, b: null}]}
      - land:
          1.json: |
            {"op_type":"I","pos":"1","after":{"id":1,"a":"a1","b":"b1"}}
        tables: {t: [{id: 1, a: a3, b: b1}]}
      - land:
          2.json: |
            {"op_type":"U","pos":"2","after":{"id":1,"a":"a2","b":"b2"}}
        tables: {t: [{id: 1, a: a3, b: b2, _source_file_hash: 3.json}]}

  a_key_change_carries_the_values_over:
    steps:
      - land:
          1.json: |
            {"op_type":"I","pos":"1","after":{"id":1,"a":"one","b":"one"}}
            {"op_type":"I","pos":"2","after":{"id":2,"a":"two","b":"two"}}
      - remove: 1.json
        land:
          2.json: |
            {"op_type":"U","pos":"3","before":{"id":1},"after":{"id":9}}
            {"op_type":"U","pos":"4","before":{"id":2},"after":{"id":1,"a":"moved"}}
            {"op_type":"U","pos":"5","before":{"id":9},"after":{"id":2}}
        tables: &swapped {t: [{id: 1, a: moved, b: two}, {id: 2, a: one, b: one}]}
      - land:
          3.json: |
            {"op_type":"U","pos":"3","before":{"id":1},"after":{"id":9}}
            {"op_type":"U","pos":"4","before":{"id":2},"after":{"id":1,"a":"moved"}}
        tables: *swapped

  a_replay_folds_from_the_files_not_from_their_rows:
    pipeline: {cdc: {ordering: path}}
    steps:
      - land:
          1.json: |
            {"op_type":"I","pos":"1","after":{"id":1,"a":"one"}}
          3.json: |
            {"op_type":"U","pos":"3","before":{"id":1},"after":{"id":2}}
            {"op_type":"I","pos":"4","after":{"id":1,"a":"new"}}
      - command: replay --yes
        tables: {t: [{id: 1, a: new}, {id: 2, a: one}]}
      - land:
          2.json: |
            {"op_type":"U","pos":"2","after":{"id":1,"b":"late"}}
        tables: {t: [{id: 1, a: new, b: null}, {id: 2, a: one, b: late}]}

  sql_sees_the_values_that_a_partial_image_keeps:
    pipeline:
      columns:
        - {source: id, type: integer}
        - {source: a, type: string}
        - {source: b, type: string}
        - {dest: joined, sql: "a || '+' || b", type: string}
      where: a <> 'hide'
      checks: {b_is_known: b IS NOT NULL}
    steps:
      - land:
          1.json: |
            {"op_type":"I","pos":"1","after":{"id":1,"a":"a1","b":"b1"}}
            {"op_type":"I","pos":"2","after":{"id":2,"a":"hide","b":"b1"}}
        tables: {t: [{id: 1, joined: a1+b1}]}
      - land:
          2.json: |
            {"op_type":"U","pos":"3","after":{"id":1,"a":"a2"}}
            {"op_type":"U","pos":"4","after":{"id":2,"a":"show"}}
        tables: {t: [{id: 1, joined: a2+b1}, {id: 2, joined: show+b1}]}

  messages_without_a_position_follow_the_rules_of_path:
    pipeline: {format: debezium}
    steps:
      - land:
          2.json: |
            {"op":"d","before":{"id":1,"a":"old"},"after":null}
            {"op":"c","before":null,"after":{"id":1,"a":"second"}}
      - remove: 2.json
        land:
          1.json: |
            {"op":"c","before":null,"after":{"id":1,"a":"first"}}
        exit: 1
        stderr: [1.json, 2.json]
        tables: {t: [{id: 1, a: second}]}

  a_restarted_log_fails_its_file_until_it_is_requeued_as_new:
    steps:
      - land:
          1.json: |
            {"op_type":"I","pos":"900","op_ts":"2026-05-01 10:00:00.000000","after":{"id":1,"a":"old log"}}
            {"op_type":"I","pos":"901","op_ts":"2026-05-01 10:00:01.000000","after":{"id":2,"a":"old log"}}
      - land:
          2.json: |
            {"op_type":"U","pos":"5","op_ts":"2026-05-02 10:00:00.000000","after":{"id":1,"a":"new log"}}
        exit: 1
        stderr: [2.json, --new-log]
        audit: {2.json: FAILED}
        tables: {t: [{id: 1, a: old log}, {id: 2, a: old log}]}
      - command: requeue 2.json --new-log
      - tables: {t: [{id: 1, a: new log}, {id: 2, a: old log}]}
      - land:
          3.json: |
            {"op_type":"D","pos":"6","op_ts":"2026-05-02 10:00:01.000000","before":{"id":2}}
        tables: {t: [{id: 1, a: new log}]}
      - command: verify

  history_closes_at_a_truncate_and_at_a_key_change:
    pipeline: {cdc: {history_table: h}}
    steps:
      - land:
          1.json: |
            {"op_type":"I","pos":"1","op_ts":"2026-05-01 00:00:00.000000","after":{"id":1,"a":"a","b":"b"}}
            {"op_type":"U","pos":"2","op_ts":"2026-05-02 00:00:00.000000","before":{"id":1},"after":{"id":2}}
      - land:
          2.json: |
            {"op_type":"T","pos":"3","op_ts":"2026-05-03 00:00:00.000000"}
            {"op_type":"I","pos":"4","op_ts":"2026-05-04 00:00:00.000000","after":{"id":3,"a":"c"}}
        tables:
          t: [{id: 3}]
          h:
            - {id: 1, a: a, _valid_from: 2026-05-01T00:00:00, _valid_to: 2026-05-02T00:00:00}
            - {id: 2, a: a, _valid_from: 2026-05-02T00:00:00, _valid_to: 2026-05-03T00:00:00}
            - {id: 3, a: c, _valid_from: 2026-05-04T00:00:00, _valid_to: null}

  a_truncate_marks_rows_under_soft_deletes:
    pipeline: {cdc: {deletes: soft}}
    steps:
      - land:
          1.json: |
            {"op_type":"I","pos":"1","after":{"id":1,"a":"stored"}}
      - land:
          2.json: |
            {"op_type":"I","pos":"2","after":{"id":2,"a":"same batch"}}
            {"op_type":"T","pos":"3"}
            {"op_type":"I","pos":"4","after":{"id":3,"a":"live"}}
        tables:
          t:
            - {id: 1, a: stored, _deleted: true}
            - {id: 2, a: same batch, _deleted: true}
            - {id: 3, a: live, _deleted: false}
