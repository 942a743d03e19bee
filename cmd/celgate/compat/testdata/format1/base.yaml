version: 1
extends: []
guards:
  - {id: no-git, program: git, when: true, action: deny}
