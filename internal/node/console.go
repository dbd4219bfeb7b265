package node

import (
	"cmp"
	"net"
	"strconv"
	"strings"

	"flashmall/internal/demo"
	"flashmall/internal/shop"
	"flashmall/internal/web/console"
)

func (n *Node) openConsole() (*console.Console, error) {
	var samples console.Samples
	if n.Shop.Settings.Demo {
		samples = console.Samples{Emails: demo.StaffEmails(), Password: demo.Password}
	}
	return console.New(n.Shop, samples)
}

// FirstOperatorLink is the console's page that creates the first operator. It is
// empty once there is one, and on a node that does not serve the console.
func (n *Node) FirstOperatorLink() string {
	if n.Shop.Staff.HasOperator() || !n.Shop.Settings.Role.Does(shop.RoleShop) {
		return ""
	}
	host := n.Addr.String()
	if address := n.Addr.(*net.TCPAddr); address.IP.IsUnspecified() {
		host = "localhost:" + strconv.Itoa(address.Port)
	}
	origin := cmp.Or(strings.TrimSuffix(n.Shop.Settings.PublicURL, "/"), "http://"+host)
	// A fragment reaches no proxy's log.
	return origin + "/console/first-start#" + n.Shop.Staff.FirstToken()
}
