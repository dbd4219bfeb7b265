package social

import (
	"strings"
	"testing"

	"github.com/alecthomas/kong"
)

func open(t *testing.T, origin, flags string) (*Service, error) {
	t.Helper()
	var settings Settings
	if _, err := kong.Must(&settings).Parse(strings.Fields(flags)); err != nil {
		t.Fatal(err)
	}
	return New(settings, origin, nil, nil, "secret", nil)
}

const corp = "name=corp,client-id=id,client-secret=hush=,issuer=https://id.test"

func TestSettingsThatCannotWorkAreRefusedWithoutShowingTheSecret(t *testing.T) {
	for flags, want := range map[string]string{
		"--weibo-client-id id":        "both a client id and a client secret",
		"--github-client-secret hush": "both a client id and a client secret",
		"--github-client-id id --github-client-secret hush --github-url http://github.test": "https",
		"--oidc " + corp + ",issuer=http://id.test":                                         "https",
		"--oidc " + corp + ",name=A/B":                                                      "a name is",
		"--oidc " + corp + ",hush":                                                          "write name=",
		"--oidc " + corp + ";" + corp + ",name=other":                                       "another provider",
		"--oidc " + corp + ",name=weibo --weibo-client-id id --weibo-client-secret hush":    "another provider",
	} {
		if _, err := open(t, "https://shop.test", flags); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s: got %v, want %q", flags, err, want)
		}
	}
	if _, err := open(t, "", "--oidc "+corp); err == nil || !strings.Contains(err.Error(), "--public-url") {
		t.Errorf("with no public URL: %v", err)
	}
}

func TestIdentitiesBelongToTheIssuerAndNotToItsName(t *testing.T) {
	key := func(change string) string {
		s, err := open(t, "https://shop.test", "--oidc "+corp+change)
		if err != nil {
			t.Fatal(err)
		}
		return s.Providers[0].key
	}
	if first := key(""); key(",name=renamed") != first || key(",issuer=https://another.test") == first || len(first) > 32 {
		t.Errorf("the keys are %s, %s and %s", first, key(",name=renamed"), key(",issuer=https://another.test"))
	}
}
