# pre-commit's file lists omit deletions and symlinks, so each hook always runs and asks git itself.
# Without `verbose`, pre-commit would hide an accepted UNKNOWN or an edit to the rules.
- id: receipt-check
  name: receipt-checker (artifacts)
  description: Judge agent-made artifacts against their tasks, and stage their receipts.
  entry: receipt-checker hook receipt-check
  language: python
  stages: [pre-commit, pre-merge-commit, manual]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: "3.2.0"
- id: receipt-push
  name: receipt-checker (push)
  description: Require a right artifact and a valid receipt in what is pushed.
  entry: receipt-checker hook receipt-push
  language: python
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: "3.2.0"
- id: receipt-claim
  name: receipt-checker (claims)
  description: Hold a commit to its Completes-Task trailer.
  entry: receipt-checker hook receipt-claim
  language: python
  stages: [commit-msg]
  always_run: true
  minimum_pre_commit_version: "3.2.0"
