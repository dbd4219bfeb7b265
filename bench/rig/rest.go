package rig

import (
	"time"

	"github.com/shirou/gopsutil/v4/cpu"
)

// Rest waits until the machine has been idle for longer than the shop puts work
// off after a rush, and returns how long it stayed busy.
func (b *B) Rest() time.Duration {
	const step, idleFor, busyPercent = 250 * time.Millisecond, 1500 * time.Millisecond, 20
	began := time.Now()
	busyAt := began
	for !b.options.Quick && time.Since(busyAt) < idleFor && time.Since(began) < patience {
		percent, err := cpu.Percent(step, false)
		b.Check(err)
		if percent[0] > busyPercent {
			busyAt = time.Now()
		}
	}
	return busyAt.Sub(began)
}
