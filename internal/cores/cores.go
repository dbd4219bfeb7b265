// Package cores knows how many cores the process may use, and sizes Go's scheduler for them.
package cores

import (
	"os"
	"runtime"
)

// spare is one for a commit that waits for the disk, and one for a password's hash.
const spare = 2

var count = runtime.GOMAXPROCS(0)

// Count is what limits and pools scale with.
func Count() int { return count }

// AddSpareThreads lets Go run a few more threads than there are cores, unless GOMAXPROCS is set.
// Without them, nothing reads requests while a single core commits, so every batch holds one claim.
func AddSpareThreads() {
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(count + spare)
	}
}
