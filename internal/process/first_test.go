package process

import (
	"regexp"
	"strings"
	"testing"

	"flashmall/internal/malltest"
	"flashmall/internal/testbed"
)

func TestANewShopLogsTheLinkThatMakesItsFirstOperator(t *testing.T) {
	t.Parallel()
	server := testbed.StartShop(t)
	link := regexp.MustCompile(`link=` + regexp.QuoteMeta(server.URL()) + `/console/first-start#(\S+)\n`)
	testbed.Eventually(t, "the log has the link", func() bool { return link.MatchString(server.Log()) })

	c := malltest.NewClient(t, server.URL())
	owner := malltest.JSON{"token": link.FindStringSubmatch(server.Log())[1], "email": "owner@example.com", "password": malltest.StaffPassword}
	token := c.Call("", "POST /staff/first-operator", owner).Must(201).Text("token")

	c.Call(token, "GET /admin/orders", nil).Must(200)
	c.Call("", "POST /staff/first-operator", owner).MustRefuse(403, "dead_link")
	if strings.Contains(server.Log(), token) {
		t.Error("the log has the session's token")
	}
}
