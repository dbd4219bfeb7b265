package conformance

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"flashmall/internal/malltest"
)

type accessRule struct{ audience, method, path string }

func readAccessRules(t *testing.T) []accessRule {
	var rules []accessRule
	files, _ := filepath.Glob("testdata/access/*.txt")
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(content)) {
			if words := strings.Fields(line); len(words) > 0 && line[0] != '#' {
				rules = append(rules, accessRule{words[0], words[1], words[2]})
			}
		}
	}
	slices.SortStableFunc(rules, func(a, b accessRule) int { return cmp.Compare(len(b.path), len(a.path)) })
	return rules
}

func (r accessRule) covers(method, path string) bool {
	prefix, open := strings.CutSuffix(r.path, "*")
	return (r.method == "*" || r.method == method) && (path == prefix || open && strings.HasPrefix(path, prefix))
}

type documentedAccess struct {
	Security []map[string]any
	Roles    []string `json:"x-roles"`
}

// admitted names the callers whom the document promises the route.
func (d documentedAccess) admitted(rule accessRule) []string {
	switch {
	case len(d.Roles) > 0:
		return d.Roles
	case len(d.Security) == 1:
		return []string{"buyer"}
	case rule.audience == "guest,buyer":
		// A token is optional, but one that is sent must be a buyer's.
		return []string{"guest", "buyer"}
	}
	return []string{"guest", "buyer", "support", "merchant", "operator"}
}

// Every route must admit exactly those whom the document names, and they must be within its rule in testdata/access.
func TestEveryRouteWithEveryRole(t *testing.T) {
	t.Parallel()
	m, rules := malltest.Embedded(t), readAccessRules(t)
	merchant := m.Admin("POST /merchants", malltest.JSON{"name": "Acme"}).Must(201).Text("id")
	tokens := map[string]string{
		"guest": "", "support": m.StaffKey("support", ""), "merchant": m.StaffKey("merchant", merchant), "operator": m.StaffKey("operator", ""),
	}
	var document struct {
		Paths map[string]map[string]documentedAccess
	}
	m.Fetch("", "GET /openapi.json", nil).Must(200).Into(&document)
	document.Paths["/metrics"] = map[string]documentedAccess{"get": {Roles: []string{"operator"}}}

	for path, operations := range document.Paths {
		for method, access := range operations {
			method = strings.ToUpper(method)
			at := slices.IndexFunc(rules, func(r accessRule) bool { return r.covers(method, strings.TrimPrefix(path, "/api/v1")) })
			if at < 0 {
				t.Errorf("%s %s has no rule in testdata/access", method, path)
				continue
			}
			// A buyer's token may be logged out, or run into its rate limit.
			tokens["buyer"] = m.Buyer().Token
			for role, token := range tokens {
				reply := m.Fetch(token, method+" "+regexp.MustCompile(`\{\w+\}`).ReplaceAllString(path, "7"), nil)
				refusal := "forbidden"
				if role == "guest" {
					refusal = "unauthorized"
				}
				switch code, audience := reply.Text("code"), rules[at].audience; {
				case !slices.Contains(access.admitted(rules[at]), role):
					if code != refusal {
						t.Errorf("%s, want %s for a %s", reply, refusal, role)
					}
				case audience != "anyone" && !slices.Contains(strings.Split(audience, ","), role):
					t.Errorf("%s %s admits a %s, but its rule in testdata/access says %s", method, path, role, audience)
				case code == "unauthorized" || code == "forbidden" || reply.Status == 0 || reply.Status == 500:
					t.Errorf("%s, though a %s may call it", reply, role)
				}
			}
		}
	}
}
