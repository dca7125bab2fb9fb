name: classwise
description: Compare a pull request's predictions with the baseline's, comment, and gate the merge.

inputs:
  runs:
    description: The prediction files, one on each line, as PATH or NAME=PATH.
    required: true
  baseline-file:
    description: A committed prediction file. Its version on the base branch becomes the run "main".
    default: ""
  fail-on-regression:
    description: true or false. Left empty, the configuration file decides.
    default: ""
  require:
    description: Rules that must hold, one on each line, such as recall[fraud]>=0.7.
    default: ""
  options:
    description: Other options of classwise report, one on each line with its value, unquoted.
    default: ""
  comment:
    description: true or false. Whether to comment on the pull request.
    default: "true"
  key:
    description: Keeps the comments of several reports on one pull request apart.
    default: ""
  token:
    description: The token to comment with. It needs write access to pull requests.
    default: ${{ github.token }}
  working-directory:
    description: The folder that paths are relative to, and whose pyproject.toml is read.
    default: .
  python:
    description: A Python 3.11 or later to install classwise with. Left empty, one is set up.
    default: ""

outputs:
  passed:
    description: false if the gate failed, otherwise true.
    value: ${{ steps.report.outputs.passed }}
  report-url:
    description: The address of the uploaded HTML report.
    value: ${{ steps.upload.outputs.artifact-url }}
  html:
    description: The path of the HTML report.
    value: ${{ steps.report.outputs.html }}
  markdown:
    description: The path of the Markdown report.
    value: ${{ steps.report.outputs.markdown }}
  json:
    description: The path of the JSON report.
    value: ${{ steps.report.outputs.json }}

# Values reach the scripts through `env` alone: an expression inside `run` would be run as code.
runs:
  using: composite
  steps:
    - name: Set up Python
      id: python
      if: inputs.python == ''
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false # the job's later steps keep their own Python

    - name: Install classwise
      id: install
      shell: bash
      env:
        PYTHON: ${{ inputs.python || steps.python.outputs.python-path }}
        PYTHON_SET_UP: ${{ steps.python.outputs.python-path }}
      run: bash "$GITHUB_ACTION_PATH/action/install.sh"

    - name: Fetch the base
      id: base
      if: inputs.baseline-file != ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
        PROPOSED: ${{ github.event.pull_request.head.sha }}
      run: bash "$GITHUB_ACTION_PATH/action/fetch-base.sh"

    - name: Write the report
      id: report
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        CLASSWISE: ${{ steps.install.outputs.classwise }}
        LD_LIBRARY_PATH: ${{ steps.install.outputs.libraries }}
        PYTHONPATH: ""
        RUNS: ${{ inputs.runs }}
        RULES: ${{ inputs.require }}
        OPTIONS: ${{ inputs.options }}
        FAIL_ON_REGRESSION: ${{ inputs.fail-on-regression }}
        BASE: ${{ steps.base.outputs.commit }}
        BASELINE: ${{ inputs.baseline-file }}
      run: bash "$GITHUB_ACTION_PATH/action/report.sh"

    - name: Upload the HTML report
      id: upload
      uses: actions/upload-artifact@v7
      continue-on-error: true # a full quota, or GitHub Enterprise Server, costs only the link
      with:
        path: ${{ steps.report.outputs.html }}
        archive: false

    - name: Write the job summary
      shell: bash
      env:
        MARKDOWN: ${{ steps.report.outputs.markdown }}
        REPORT_URL: ${{ steps.upload.outputs.artifact-url }}
      run: |
        cat "$MARKDOWN" >> "$GITHUB_STEP_SUMMARY"
        if [[ $REPORT_URL ]]; then
          printf '\n\n[Full report](%s)\n' "$REPORT_URL" >> "$GITHUB_STEP_SUMMARY"
        fi

    - name: Comment on the pull request
      if: inputs.comment != 'false'
      shell: bash
      env:
        CLASSWISE: ${{ steps.install.outputs.classwise }}
        LD_LIBRARY_PATH: ${{ steps.install.outputs.libraries }}
        PYTHONPATH: ""
        GITHUB_TOKEN: ${{ inputs.token }}
        HEAD_REPOSITORY: ${{ github.event.pull_request.head.repo.full_name }}
        KEY: ${{ inputs.key }}
        MARKDOWN: ${{ steps.report.outputs.markdown }}
        NUMBER: ${{ github.event.pull_request.number }}
        REPORT_URL: ${{ steps.upload.outputs.artifact-url }}
      run: |
        if [[ -z $NUMBER ]]; then
          echo "No comment: this is not a pull request. The report is in the job summary."
        elif [[ $HEAD_REPOSITORY != "$GITHUB_REPOSITORY" ]]; then
          echo "::notice::No comment: forks get a read-only token. The report is in the job summary."
        else # Dependabot's token may write only if the workflow's permissions say so.
          "$CLASSWISE" comment "$MARKDOWN" --service=github --pr="$NUMBER" --key="$KEY" --report-url="$REPORT_URL" ||
            [[ $GITHUB_ACTOR == "dependabot[bot]" ]]
        fi

    - name: Fail if the gate failed
      if: steps.report.outputs.passed == 'false'
      shell: bash
      run: |
        echo "::error::The classwise gate failed. The job summary says which rule, and by how much."
        exit 1
