// Package argv sorts a command's arguments into options and operands, the way
// the program itself would.
package argv

import (
	"cmp"
	"maps"
	"slices"
)

// Style is a convention for writing options.
type Style string

// The styles of options.
const (
	// GNU bundles letters after one dash and writes words after two. It is the default.
	GNU Style = "gnu"
	// Words writes whole words after one dash or two, as go, find and terraform do.
	Words Style = "words"
	// Bare is GNU, but the first argument may be letters with no dash, as tar takes them.
	Bare Style = "bare"
	// PowerShell writes words after one dash, in any letter case, cut to any prefix.
	PowerShell Style = "powershell"
)

// Options is what a policy declares about one program's options.
type Options struct {
	Style Style `yaml:"style" enum:"gnu,words,bare,powershell"`
	// WithValue take a value, attached or as the next argument.
	WithValue []string `yaml:"with_value"`
	// OptionalValue take a value only if it is attached.
	OptionalValue []string `yaml:"optional_value"`
	// BeforeSub take a value, but only in front of the subcommand.
	BeforeSub []string `yaml:"before_sub"`
	// Flags take no value. One needs listing only if its name starts a longer
	// option's name, so that it is not read as an abbreviation. Listing "--"
	// says that it does not end the options.
	Flags []string `yaml:"flags"`
	// Exact says that the program accepts no abbreviated long options.
	Exact bool `yaml:"exact"`
	// InOrder says that options end at the first operand.
	InOrder bool `yaml:"in_order"`
	// Subcommands adds options that hold after the named operand.
	Subcommands map[string]Options `yaml:"subcommands"`
}

// Merge returns o with what later adds to it. Neither is changed.
func (o Options) Merge(later Options) Options {
	merged := Options{
		Style:         cmp.Or(later.Style, o.Style),
		WithValue:     union(o.WithValue, later.WithValue),
		OptionalValue: union(o.OptionalValue, later.OptionalValue),
		BeforeSub:     union(o.BeforeSub, later.BeforeSub),
		Flags:         union(o.Flags, later.Flags),
		Exact:         o.Exact || later.Exact,
		InOrder:       o.InOrder || later.InOrder,
		Subcommands:   maps.Clone(o.Subcommands),
	}
	for name, options := range later.Subcommands {
		if merged.Subcommands == nil {
			merged.Subcommands = map[string]Options{}
		}
		merged.Subcommands[name] = merged.Subcommands[name].Merge(options)
	}
	return merged
}

func union(a, b []string) []string {
	all := slices.Concat(a, b)
	slices.Sort(all)
	return slices.Compact(all)
}
