// Vet runs the analyzers of go vet on source alone. go vet compiles every
// dependency first, which takes minutes for each other operating system.
package main

import (
	"golang.org/x/tools/go/analysis/multichecker"
	"golang.org/x/tools/go/analysis/suite/vet"
)

func main() { multichecker.Main(vet.Suite...) }
