package id

import "time"

// MadeAt is when an id was made, by the clock of the node that made it.
func (i ID[K]) MadeAt() time.Time { return time.UnixMilli(int64(i)>>timeShift + epochMilli).UTC() }
