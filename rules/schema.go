package rules

import "github.com/celgate/celgate/rules/internal/schema"

// Schema returns the JSON Schema (draft 7) of a policy file, for editors. It
// covers keys and the types of their values; only loading checks the expressions.
func Schema() []byte { return schema.JSON() }
