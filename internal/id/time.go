package id

import "time"

// FirstAt is the lowest id that can be made at a time or later. An id may run
// ahead of the clock that made it, but never behind.
func FirstAt(t time.Time) int64 {
	const lastMilli = 1<<(62-timeShift) - 1
	return min(max(t.UnixMilli()-epochMilli, 0), lastMilli) << timeShift
}
