pipeline:
  format: debezium
  tables:
    - {source_table: a, dest_table: a, cdc: {keys: [id], history_table: a_history}, columns: &columns [{source: id, type: integer}, {source: v, type: string}]}
    - {source_table: b, dest_table: b, cdc: {keys: [id], history_table: b_history}, columns: *columns}
steps:
  - land:
      1.json: |
        {"op":"c","after":{"id":1,"v":"a1"},"source":{"table":"a","lsn":1,"ts_ms":1000}}
        {"op":"c","after":{"id":1,"v":"b1"},"source":{"table":"b","lsn":2,"ts_ms":2000}}
  - land:
      2.json: |
        {"op":"u","after":{"id":1,"v":"a2"},"source":{"table":"a","lsn":3,"ts_ms":3000}}
        {"op":"d","before":{"id":1},"source":{"table":"b","lsn":4,"ts_ms":4000}}
    tables:
      a: [{id: 1, v: a2}]
      b: []
      a_history:
        - {v: a1, _valid_from: "1970-01-01T00:00:01", _valid_to: "1970-01-01T00:00:03"}
        - {v: a2, _valid_from: "1970-01-01T00:00:03"}
      b_history:
        - {v: b1, _valid_from: "1970-01-01T00:00:02", _valid_to: "1970-01-01T00:00:04"}
