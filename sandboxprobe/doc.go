// Package sandboxprobe works out which sandbox holds an agent, and takes
// bounded, read-only looks at the machine on a reviewer's behalf: an
// [Inspector] answers the model's fact checks, and [Run] runs the probes that a
// policy chose.
package sandboxprobe
