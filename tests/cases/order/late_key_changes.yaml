pipeline:
  format: debezium
  dest_table: t
  cdc: {keys: [id]}
  columns: [{source: id, type: integer}, {source: bio, type: string, required: false}]
cases:
  one_whose_row_was_replaced_waits_for_the_removed_files:
    pipeline: {format: ogg}
    steps:
      - land:
          1.json: &first |
            {"op_type":"I","pos":"00000000000000000001","after":{"id":1,"bio":"first"}}
            {"op_type":"U","pos":"00000000000000000003","before":{"id":1},"after":{"id":1,"bio":"second"}}
            {"op_type":"I","pos":"00000000000000000005","after":{"id":1,"bio":"another row"}}
      - remove: [1.json]
        land:
          2.json: |
            {"op_type":"U","pos":"00000000000000000002","before":{"id":1},"after":{"id":1,"bio":"stale"}}
            {"op_type":"U","pos":"00000000000000000004","before":{"id":1},"after":{"id":2}}
        exit: 1
        stderr: ["2.json:2", "this key change lacks values and came out of order", "restore the loaded files"]
        tables:
          t: [{id: 1, bio: another row}]
      - land: {1.json: *first}
        tables:
          t: [{id: 1, bio: another row}, {id: 2, bio: second}]

  one_that_comes_with_its_row_and_fills_a_gap_needs_no_files:
    pipeline: {format: ogg}
    steps:
      - land:
          1.json: '{"op_type":"I","pos":"1","after":{"id":7,"bio":"other"}}'
          3.json: '{"op_type":"I","pos":"9","after":{"id":1,"bio":"another row"}}'
      - remove: [1.json, 3.json]
        land:
          2.json: |
            {"op_type":"I","pos":"4","after":{"id":1,"bio":"first"}}
            {"op_type":"U","pos":"5","before":{"id":1},"after":{"id":2}}
        tables:
          t: [{id: 1, bio: another row}, {id: 2, bio: first}, {id: 7, bio: other}]

  one_that_is_delivered_again_needs_no_files:
    pipeline: {format: ogg}
    steps:
      - land:
          1.json: |
            {"op_type":"I","pos":"00000000000000000001","after":{"id":1,"bio":"first"}}
            {"op_type":"U","pos":"00000000000000000002","before":{"id":1},"after":{"id":2}}
            {"op_type":"I","pos":"00000000000000000003","after":{"id":1,"bio":"another row"}}
      - remove: [1.json]
        land:
          2.json: |
            {"op_type":"U","pos":"00000000000000000002","before":{"id":1},"after":{"id":2}}
        tables:
          t: [{id: 1, bio: another row}, {id: 2, bio: first}]

  an_insert_whose_delete_is_in_a_removed_file_can_be_given_its_values:
    steps:
      - land:
          1.json: |
            {"op":"c","after":{"id":1,"bio":"long"},"source":{"lsn":1}}
            {"op":"d","before":{"id":1},"source":{"lsn":2}}
      - remove: [1.json]
        land:
          2.json: |
            {"op":"c","after":{"id":2,"bio":"__debezium_unavailable_value"},"source":{"lsn":2}}
        exit: 1
        stderr: ["2.json:1", "write the values into this message"]
        tables: {t: []}
      - land:
          2.json: |
            {"op":"c","after":{"id":2,"bio":"long"},"source":{"lsn":2}}
        tables:
          t: [{id: 2, bio: long}]

  a_delete_whose_insert_is_in_a_removed_file_waits_for_it:
    steps:
      - land:
          1.json: |
            {"op":"c","after":{"id":1,"bio":"long"},"source":{"lsn":1}}
            {"op":"c","after":{"id":3,"bio":"other"},"source":{"lsn":3}}
      - remove: [1.json]
        land:
          2.json: &insert |
            {"op":"c","after":{"id":2,"bio":"__debezium_unavailable_value"},"source":{"lsn":2}}
        json: {unknown_values: 1}
      - remove: [2.json]
        land:
          3.json: &delete |
            {"op":"d","before":{"id":1},"source":{"lsn":2}}
        exit: 1
        stderr: ["3.json:1", "add the insert that has the same position"]
        tables:
          t: [{id: 1, bio: long}, {id: 2}, {id: 3, bio: other}]
      - land: {3.json: [*delete, *insert]}
        tables:
          t: [{id: 2, bio: long}, {id: 3, bio: other}]
      - land: {4.json: [*delete, "\n"]}
        tables:
          t: [{id: 2, bio: long}, {id: 3, bio: other}]

  one_that_is_delivered_again_spares_the_row_that_has_since_moved_in:
    pipeline: {format: ogg}
    steps:
      - land:
          1.json: |
            {"op_type":"I","pos":"1","after":{"id":0,"bio":"zero"}}
            {"op_type":"I","pos":"2","after":{"id":1,"bio":"one"}}
            {"op_type":"U","pos":"3","before":{"id":1},"after":{"id":2}}
            {"op_type":"U","pos":"4","before":{"id":0},"after":{"id":1}}
      - remove: 1.json
        land: {2.json: '{"op_type":"U","pos":"3","before":{"id":1},"after":{"id":2}}'}
        tables:
          t: [{id: 1, bio: zero}, {id: 2, bio: one}]

  a_late_value_follows_a_row_that_left_its_key_and_came_back:
    pipeline: {format: ogg}
    steps:
      - land:
          2.json: |
            {"op_type":"U","pos":"2","before":{"id":1},"after":{"id":2}}
            {"op_type":"U","pos":"3","before":{"id":2},"after":{"id":1}}
      - remove: 2.json
        land: {1.json: '{"op_type":"I","pos":"1","after":{"id":1,"bio":"first"}}'}
        tables:
          t: [{id: 1, bio: first}]

  one_gives_its_values_to_a_stored_row_that_followed_a_delete:
    pipeline: {format: ogg}
    steps:
      - land:
          1.json: |
            {"op_type":"I","pos":"1","after":{"id":1,"bio":"first"}}
            {"op_type":"D","pos":"2","before":{"id":2}}
            {"op_type":"U","pos":"4","before":{"id":2},"after":{"id":2}}
      - remove: 1.json
        land: {2.json: '{"op_type":"U","pos":"3","before":{"id":1},"after":{"id":2}}'}
        tables:
          t: [{id: 2, bio: first}]

  a_second_move_between_the_same_keys_is_no_redelivery:
    pipeline: {format: ogg}
    steps:
      - land:
          1.json: |
            {"op_type":"I","pos":"1","after":{"id":1,"bio":"first"}}
            {"op_type":"U","pos":"2","before":{"id":1},"after":{"id":2}}
            {"op_type":"U","pos":"5","before":{"id":1},"after":{"id":2}}
        json: {unknown_values: 1}
        tables:
          t: [{id: 2}]
