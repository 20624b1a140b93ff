# Copy to .github/workflows/, and replace OWNER with the account that hosts your copy of yamlcheck.
name: Library logic
on:
  pull_request:
  push:
    branches: [develop]
permissions:
  contents: read
  security-events: write
jobs:
  yamlcheck:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          # With sparse-checkout, this gets the commits, and yamlcheck has git fetch the old files that it needs.
          fetch-depth: 0
          persist-credentials: false # that fetch needs true in a private repository
          sparse-checkout: |
            projects/hipblaslt
            projects/hipsparselt
      - uses: OWNER/yamlcheck@main
        with:
          paths: |
            projects/hipblaslt/library/src/amd_detail/rocblaslt/src/Tensile/Logic/asm_full
            projects/hipsparselt/library/src/hcc_detail/rocsparselt/src/spmm/Tensile/Logic/asm_full
          # The job summary tells what a pull request changes. Write new-since to fail only on what it brings.
          diff-since: ${{ github.event.pull_request.base.sha }}
          sarif: yamlcheck.sarif
      - if: always() && hashFiles('yamlcheck.sarif') != ''
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: yamlcheck.sarif
