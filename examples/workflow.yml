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
          persist-credentials: false
          sparse-checkout: |
            projects/hipblaslt
            projects/hipsparselt
      - uses: OWNER/yamlcheck@main
        with:
          paths: |
            projects/hipblaslt/library/src/amd_detail/rocblaslt/src/Tensile/Logic/asm_full
            projects/hipsparselt/library/src/hcc_detail/rocsparselt/src/spmm/Tensile/Logic/asm_full
          sarif: yamlcheck.sarif
      - if: always() && hashFiles('yamlcheck.sarif') != ''
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: yamlcheck.sarif
