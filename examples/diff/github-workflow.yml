# Comments on a pull request with what it does to the policy, and fails unless the
# policy is stricter or the same. Save it as .github/workflows/policy-diff.yml, and
# set the variable CELGATE_REPOSITORY to the owner/name of your copy of celgate.
name: Policy diff

on:
  pull_request:
    paths: ["**.yaml", "**.yml"] # the policy, and all that it extends

permissions:
  contents: read
  pull-requests: write

jobs:
  diff:
    runs-on: ubuntu-latest
    env:
      POLICY: celgate.yaml
    steps:
      # This is the pull request's merge commit, so HEAD^1 is the branch that it goes into.
      - uses: actions/checkout@v4
        with: {fetch-depth: 2, path: project, persist-credentials: false}
      - uses: actions/checkout@v4
        with: {repository: "${{ vars.CELGATE_REPOSITORY }}", path: celgate, persist-credentials: false}
      - uses: actions/setup-go@v5
        with: {go-version-file: celgate/go.mod, cache-dependency-path: celgate/go.sum}
      - run: go install ./cmd/celgate
        working-directory: celgate

      - name: Compare
        working-directory: project
        run: |
          old="HEAD^1:$POLICY"
          git cat-file -e "$old" || old=builtin:default
          celgate diff "$old" "HEAD:$POLICY" --fail-on looser --format markdown > "$RUNNER_TEMP/diff.md"

      # A fork's token cannot comment, so the run's summary has the report too.
      - name: Report
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          NUMBER: ${{ github.event.pull_request.number }}
          FORK: ${{ github.event.pull_request.head.repo.full_name != github.repository }}
        run: |
          report="$RUNNER_TEMP/diff.md"
          [ -s "$report" ] || exit 0
          cat "$report" >> "$GITHUB_STEP_SUMMARY"
          [ "$FORK" = false ] || exit 0
          if [ "$(wc -c < "$report")" -gt 65000 ]; then
            sed -i "2,\$c The report is too long for a comment. See the run's summary." "$report"
          fi
          gh pr comment "$NUMBER" --body-file "$report"
