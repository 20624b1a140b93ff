version: 1
select: [wrong-type, xcc-mapping, rejected-solution, dead-row, duplicate-key, solution-isa, stored-invalid, chip-id]
ignore: [duplicate-key]
severity: {lds-limit: warning, solution-isa: error}
exclude: ["spoilt/**/broken-*", "no_[0-9]*", "rows-*", "!spoilt/rows-dead"]
revision: auto
known-bugs: known_bugs.yaml
baseline: baseline.json
overrides:
  - paths: [gfx942_38cu]
    ignore: [wrong-type]
    severity: {dead-row: note}
