# With --hook, yamlcheck asks git what has changed, so it has to run even if pre-commit finds no file for it.
# It runs its own workers, hence require_serial. blas3 is rocBLAS, whose logic is classic Tensile's.
- id: yamlcheck-new
  name: yamlcheck (new findings)
  description: Fail if the commit brings a finding to hipBLASLt's or hipSPARSELt's library logic.
  entry: yamlcheck check --hook new
  language: python
  always_run: true
  pass_filenames: false
  stages: &stages [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
- &logic
  id: yamlcheck
  name: yamlcheck
  description: Fail on any finding in the logic files that the commit edits, and on those that it brings to other files.
  entry: yamlcheck check --hook all
  language: python
  always_run: true
  files: (^|/)(Tensile/Logic|library)/.*\.ya?ml$
  exclude: (^|/)blas3/Tensile/
  require_serial: true
  stages: *stages
  minimum_pre_commit_version: 3.2.0
- <<: *logic
  id: yamlcheck-fix
  name: yamlcheck --fix
  description: As the hook yamlcheck, after making the repairs that are certain in the edited files.
  entry: yamlcheck check --hook all --fix
- <<: *logic
  id: yamlcheck-derivation
  name: yamlcheck --engine checkout
  description: Check all logic when TensileLite is edited. This executes the repository's TensileLite.
  entry: yamlcheck check --hook new --engine checkout
  files: (^|/)tensilelite/(Tensile|tensilelite)/.*\.py$
  exclude: (^|/)(Tensile|tensilelite)/Tests/
- id: yamlcheck-configs
  name: yamlcheck --configs
  description: Check TensileLite tuning configs. Add args [--architecture, gfx942] to derive their candidates too.
  entry: yamlcheck check --configs
  language: python
  types: [yaml]
  files: (?i)(^|/)(tensile(lite)?/tests/|configs/|[^/]*tun(e|ing))
  exclude: (^|/)(\.|Tensile/Logic/|blas3/Tensile/)
  require_serial: true
