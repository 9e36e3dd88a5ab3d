# Include this from a project that agents cannot write to. Set RECEIPT_CHECKER_SOURCE to what pip
# should install, such as git+https://gitlab.example.com/tools/receipt-checker.git@COMMIT
receipts:
  stage: test
  image: python:3.12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  before_script:
    # -I keeps the checkout off Python's path, where it could stand in for venv.
    - tools="$(mktemp -d)"
    - python3 -I -m venv "$tools"
    - '"$tools/bin/pip" install --quiet "receipt-checker[sql,xlsx,i18n] @ ${RECEIPT_CHECKER_SOURCE:?is not set}"'
    - export PATH="$tools/bin:$PATH"
  script:
    - |
      set -- --commit HEAD --fetch --shard "${CI_NODE_INDEX:-1}/${CI_NODE_TOTAL:-1}"
      # A pipeline that runs in a fork has the fork as origin, and the fork's tasks are the author's own.
      if [ "${CI_MERGE_REQUEST_PROJECT_URL:-$CI_PROJECT_URL}" != "$CI_PROJECT_URL" ]; then
        git config remote.target.url "$CI_MERGE_REQUEST_PROJECT_URL.git"
        set -- "$@" --base "target/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME"
      fi
      receipt-checker check "$@" --report junit=receipts.xml --report html=receipts.html
  artifacts:
    when: always
    expose_as: receipts
    paths: [receipts.html]
    reports:
      junit: receipts.xml
