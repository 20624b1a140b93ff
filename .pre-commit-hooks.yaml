# yamlcheck runs its own workers, hence require_serial. blas3 is rocBLAS, whose logic is classic Tensile's.
- id: yamlcheck
  name: yamlcheck
  description: Check hipBLASLt and hipSPARSELt library logic.
  entry: yamlcheck check
  language: python
  types: [yaml]
  files: (^|/)(Tensile/Logic|library)/
  exclude: (^|/)blas3/Tensile/
  require_serial: true
- id: yamlcheck-configs
  name: yamlcheck --configs
  description: Check TensileLite tuning configs. Add args [--architecture, gfx942] to derive their candidates too.
  entry: yamlcheck check --configs
  language: python
  types: [yaml]
  files: (?i)(^|/)(tensile(lite)?/tests/|configs/|[^/]*tun(e|ing))
  exclude: (^|/)(\.|Tensile/Logic/|blas3/Tensile/)
  require_serial: true
- id: yamlcheck-fix
  name: yamlcheck --fix
  description: Repair types and exact duplicate keys in library logic, and check the rest.
  entry: yamlcheck check --fix
  language: python
  types: [yaml]
  files: (^|/)(Tensile/Logic|library)/
  exclude: (^|/)blas3/Tensile/
  require_serial: true
- id: yamlcheck-new
  name: yamlcheck --new-since HEAD
  description: Report only the findings that this commit brings, also in the logic that uses an edited kernel or table.
  entry: yamlcheck check --new-since HEAD
  language: python
  files: (^|/)((Tensile/Logic|library)/.*\.ya?ml|tensilelite/(Tensile|tensilelite)/.*\.(py|s))$
  exclude: (^|/)(blas3/Tensile|(Tensile|tensilelite)/Tests)/
  require_serial: true
- id: yamlcheck-derivation
  name: yamlcheck --engine checkout
  description: Check all library logic against an edited derivation. This executes the repository's TensileLite.
  entry: yamlcheck check --engine checkout --libraries .
  language: python
  additional_dependencies: [PyYAML>=6]
  files: (^|/)tensilelite/(Tensile|tensilelite)/(SolutionStructs|Common|LibraryIO|CustomKernels|ExecutionPolicy|Contractions|Components/(CustomSchedule|DecouplePGR|TDM|TensorDataMover|Subtile/Kernel)|TensileInstructions/DataType).*\.py$
  pass_filenames: false
