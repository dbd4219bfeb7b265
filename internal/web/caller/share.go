package caller

import (
	"strconv"
	"time"
)

// Share lets nginx or a CDN serve a reply to everybody for a second. The reply
// must not depend on who asked. set sets a header; nginx before 1.23 reads these
// two properly only in this order.
func Share(set func(name, value string)) {
	// nginx answers from the old copy while one request fetches the new. A browser never does.
	set("Cache-Control", "public, max-age=0, s-maxage=1, must-revalidate, stale-while-revalidate=1")
	// nginx counts whole seconds, and would keep s-maxage=1 for up to two. This is until the end of the current one.
	set("X-Accel-Expires", string(strconv.AppendInt([]byte("@"), time.Now().Unix(), 10)))
}
