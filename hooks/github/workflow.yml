# Copy to .github/workflows/receipts.yml, and make the job a required check.
name: receipts

on:
  pull_request:
  merge_group:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  receipts:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          lfs: true
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      # Replace OWNER with where you keep receipt-checker, and COMMIT with a full commit id.
      - uses: OWNER/receipt-checker/hooks/github@COMMIT
