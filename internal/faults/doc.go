// Package faults holds only tests: a cluster's hard cases, one at a time, and
// rushes on real processes that lose a node, a store or a link halfway.
package faults
