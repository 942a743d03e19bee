# A team's policy. new.yaml is the version that a pull request proposes.
version: 1

guards:
  - id: no-force-push
    program: git
    when: cmd.sub == 'push' && cmd.has('-f', '--force')
    action: deny
    message: Force pushes are not allowed here.

review:
  mode: enforce
  provider: ollama
  model: my-model
