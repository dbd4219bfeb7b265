package main

import (
	"cmp"
	"runtime"
	"runtime/debug"
)

// release is set by the linker in "make dist".
var release string

// version names the build: its release, or else what Go recorded of its commit.
func version() string {
	name := release
	if info, ok := debug.ReadBuildInfo(); ok {
		name = cmp.Or(name, info.Main.Version)
	}
	return "flashmall " + name + " " + runtime.Version() + " " + runtime.GOOS + "/" + runtime.GOARCH
}
