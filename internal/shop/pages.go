package shop

import (
	"errors"
	"regexp"
)

// PageSettings say where the storefront's static files go.
type PageSettings struct {
	Publish  string `group:"Static pages" placeholder:"DIR" help:"Also write the portal, the offers' pages and the assets here, on every change: a folder, or s3://BUCKET/PREFIX."`
	AssetURL string `group:"Static pages" placeholder:"URL" help:"Where browsers find the assets folder, such as https://cdn.example.com/shop. By default, on the shop's own host."`
}

// plainURL has nothing in it that would mean more in a content security policy.
var plainURL = regexp.MustCompile(`^https?://[a-zA-Z0-9.-]+(:\d+)?(/[\w.~-]+)*/?$`)

func (p PageSettings) check() error {
	if p.AssetURL != "" && !plainURL.MatchString(p.AssetURL) {
		return errors.New("--asset-url must be a scheme, a host and perhaps a path, such as https://cdn.example.com/shop")
	}
	return nil
}
