package staff

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
)

const (
	// omitted stands for what the change log leaves out.
	omitted = "…"

	maxLoggedValues, maxLoggedItems, maxLoggedText = 200, 20, 200
)

var secretName = regexp.MustCompile(`(?i)pass|secret|token|key|credential|authorization|header`)

// scrubDetails returns a short copy of a request's fields that has no secret in it.
func scrubDetails(details map[string]any) map[string]any {
	room := maxLoggedValues
	return scrubMembers(details, &room)
}

func scrubMembers(members map[string]any, room *int) map[string]any {
	kept := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if *room--; *room < 0 {
			kept[omitted] = omitted
			break
		}
		if kept[shorten(name)] = omitted; !secretName.MatchString(name) {
			kept[shorten(name)] = scrub(members[name], room)
		}
	}
	return kept
}

func scrub(value any, room *int) any {
	switch value := value.(type) {
	case map[string]any:
		return scrubMembers(value, room)
	case []any:
		kept := []any{}
		for i, item := range value {
			if *room--; *room < 0 || i == maxLoggedItems {
				return append(kept, omitted)
			}
			kept = append(kept, scrub(item, room))
		}
		return kept
	case string:
		// A chat robot's address is its password, whether in the path or in the query.
		if u, err := url.Parse(value); err == nil && u.Host != "" {
			return shorten(u.Scheme+"://"+u.Host) + "/" + omitted
		}
		return shorten(value)
	}
	return value
}

func shorten(text string) string {
	count := 0
	for at := range text {
		if count++; count > maxLoggedText {
			return text[:at] + omitted
		}
	}
	return text
}
