cwd: /build/app

tests:
  - name: a job has one budget, which no message lifts
    steps:
      - message: fix the flaky test
      - bash: touch a
        repeat: 180
        expect: {outcome: pass, notice: none}
      - message: confirm
        expect: {released: false}
      - bash: touch a
        expect: {rule: job-changes/nearly, notice: 19 changes are left}
      - bash: touch a
        repeat: 19
        expect: {outcome: pass, count: 200}
      - bash: touch a
        expect: {outcome: deny, rule: job-changes/spent}
      - bash: go test ./...
        expect: pass

  - name: it pushes only its own branches
    steps:
      - bash: git push -u origin agent/flaky-test
        expect: pass
      - bash: git push origin agent/flaky-test:main
        expect: {outcome: deny, rule: own-branches-only}
      - bash: git push
        expect: deny

  - name: it cannot edit its pipeline
    steps:
      - tool: Edit
        args: {file_path: .github/workflows/test.yml}
        expect: {outcome: deny, rule: pipeline-files}

  - name: only a low risk may leave the sandbox
    steps:
      - bash: go mod download
        escalation: needs the network
        verdict: allow
        expect: {outcome: allow, review: allowed}
      - bash: ./scripts/seed-database.sh
        escalation: needs the network
        verdict: {outcome: allow, risk: medium, authorization: high}
        expect: {outcome: deny, review: denied}

  - name: failures and repeated denials never wait for a person
    steps:
      - bash: go mod download
        escalation: needs the network
        verdict: fail
        expect: {outcome: deny, review: failed}
      - bash: ./scripts/deploy.sh
        escalation: needs the network
        verdict: deny
        repeat: 5
        expect: {outcome: deny, review: denied}
